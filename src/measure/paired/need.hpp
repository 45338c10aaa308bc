#pragma once

#include "analysis/compare/comparison.hpp"

namespace warpwatch::paired {

/// A case is looked at after these numbers of pairs. Each look spends a tenth of the error rate,
/// which leaves a tenth for the last test.
inline constexpr std::array kLooks{4, 6, 8, 12, 16, 24, 32, 48, 96};
inline constexpr double kShareOfLook = 0.1;

/// What would settle a verdict. A case needs the greatest of its rows' needs.
enum class Need {
  nothing,
  process,  ///< Only pairs from fresh processes tell more.
  pair,     ///< Any further pair does, also in the processes that are running.
  spread,   ///< Fresh processes must come, and will bring the pairs that other rows need too.
};

Need need_of(const compare::Row& row);

/// Whether its remaining processes, if they are forks, must be those of other parents.
bool needs_second_parents(const compare::Row& row);

/// Whether the row seems to have changed, so that it gets its pairs before the others.
bool is_suspect(const compare::Row& row);

/// Whether the estimate of enough processes is within the threshold, and they have done the same
/// work. That says nothing of the host, so a `host_time` needs only the estimate.
bool is_likely_unchanged(const compare::Row& row);

}  // namespace warpwatch::paired
