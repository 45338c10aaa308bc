#pragma once

#include <deque>
#include <functional>
#include <warpwatch/benchmark.hpp>

#include "core/model/case_id.hpp"

namespace warpwatch::worker {

inline constexpr std::size_t kMaxCases = 100'000;

struct Case {
  CaseId id;
  const detail::Definition* definition;
  const std::function<void(State&)>* function;
};

/// The baseline, and then the rest of the catalog; nothing if there is none. Throws if it is empty,
/// or has a name that `--impl` could not give.
std::vector<std::string> impls_of(const detail::Definition& definition);

/// What a program has registered.
struct Registry {
  std::deque<detail::Definition> definitions;
  std::vector<void (*)()> setups;

  /// In the order of their definitions, the last axis changing fastest. Throws if an axis is empty
  /// or repeated, or past kMaxCases. A catalog's cases stand as one, without `impl`.
  [[nodiscard]] std::vector<Case> cases() const;
};

/// The one that the public functions add to.
Registry& registry();

}  // namespace warpwatch::worker
