#pragma once

#include "measure/paired/suite_pair.hpp"

namespace warpwatch::paired {

/// The selected cases of base and head. With `together`, a program starts while its counterpart
/// does, since Python's imports are slow. What fails beside the other side is tried again alone.
Both<std::vector<CaseId>> list_sides(const conductor::Session& session,
                                     const Both<const conductor::Suites*>& suites, bool together);

/// By name, but two single suites match whatever their names. One without a partner has null.
std::vector<Both<conductor::Suite*>> match_suites(const conductor::Suites& base,
                                                  const conductor::Suites& head);

/// Whether the sides share a case, or a module of which one has the cases and the other a failure.
bool have_something_in_common(const std::vector<CasePair*>& case_pairs);

}  // namespace warpwatch::paired
