#pragma once

#include <optional>
#include <vector>

#include "analysis/compare/pairs.hpp"

// Estimates of how two results differ, before any threshold or error rate is applied.
namespace warpwatch::compare {

/// The launches of two results, each reduced to a few numbers.
struct Launches {
  /// Both results are ok. `in_turns` says that their runs share a pairing. Throws if a result has
  /// two launches in one pair.
  Launches(const Result& base_result, const Result& head_result, bool in_turns);

  /// The units of replication: launches, or whole processes where those may differ.
  std::vector<stats::LaunchSummary> base;
  std::vector<stats::LaunchSummary> head;
  Basis basis = Basis::none;  ///< With `paired`, launches at the same index are a pair.
  std::optional<Noise> noise;
  /// What the offsets of processes add to the variance of a relative difference, where several
  /// launches of one process count as units.
  stats::VariancePart of_processes;
  double least_error = 0;   ///< Of a paired difference, whatever its pairs show.
  std::vector<Pair> pairs;  ///< All that were measured in turns.
  int processes = 0;        ///< The pairs of processes that made those.
  bool by_process = false;  ///< As in Row.
};

struct Evidence {
  double base = 0;
  double head = 0;
  /// Of head from base. With the basis `threshold` its error is that of the samples alone.
  stats::Difference difference;
  /// The difference is that of the logarithms, unless a value was zero or negative: then it is the
  /// plain one, as a share of base.
  bool logarithmic = true;
  double magnitude = 0;  ///< The root mean square of the pairs' differences.

  /// Turns a difference into a signed share of base.
  [[nodiscard]] double as_share(double amount) const;
  [[nodiscard]] double change() const { return as_share(difference.estimate); }
};

/// The difference in typical calls of typical launches. Stray slow ones add no noise to it.
Evidence typical_difference(const Launches& launches);

/// The difference in the mean of all calls of all launches, which is what a program pays. Nothing
/// for exact values, or for ones that are not all positive.
std::optional<Evidence> mean_difference(const Launches& launches);

}  // namespace warpwatch::compare
