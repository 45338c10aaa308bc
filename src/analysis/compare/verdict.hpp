#pragma once

#include "analysis/compare/evidence.hpp"
#include "analysis/compare/matching.hpp"
#include "analysis/compare/slow_calls.hpp"

// Turns the evidence on one metric of one case into its verdict.
namespace warpwatch::compare {

/// How a comparison was measured and is to be judged. All its tests share one.
struct Design {
  Thresholds thresholds;
  bool in_turns = false;
  StoppingRule stopping;
};

/// The test of one metric of one case. The tests of a suite share one error rate, so they are all
/// made before any is judged.
class Test {
 public:
  /// Both results are ok, have one unit, and agree on which direction is better. Throws if their
  /// launches contradict each other. `least` is from `least_changes`, and `work` is that of the
  /// case's `time`.
  Test(const Match& match, const Design& design, double least, Likeness work);

  [[nodiscard]] bool shares_error_rate() const { return shares_error_rate_; }
  /// Fills in the row's values, interval, verdict and notes. `family` tests share the error rate.
  void judge(std::size_t family, Row& row) const;

 private:
  /// False where the threshold alone decides, or the values are exact.
  [[nodiscard]] bool is_statistical() const;
  [[nodiscard]] bool is_far_worse(const Evidence& evidence) const;
  [[nodiscard]] bool is_within_threshold(const Evidence& evidence, double amount) const;
  [[nodiscard]] Verdict verdict_on(const Evidence& evidence, double suite_alpha) const;
  [[nodiscard]] Verdict verdict_on_mean(double suite_alpha) const;
  [[nodiscard]] bool goes_by_the_mean(double suite_alpha) const;
  void describe(const Evidence& evidence, double suite_alpha, Row& row) const;
  void annotate(const Evidence& evidence, bool by_mean, Row& row) const;

  Match match_;
  bool higher_is_better_;
  bool on_host_;  ///< One stall of the host can double a launch's time.
  Likeness work_;
  bool lacks_pairs_ = false;  ///< It is on the host, and measuring ended after its first pair.
  Basis basis_ = Basis::none;
  int launches_ = 0;
  int processes_ = 0;
  bool by_process_ = false;
  double threshold_ = 0;
  double alpha_ = kAlpha;  ///< For this case alone, at the look at which it stopped.
  bool shares_error_rate_ = false;
  Evidence typical_;
  /// Both are set only if slow calls or launches on one side take the mean away from `typical_`.
  std::optional<Evidence> mean_;
  std::optional<Imbalance> imbalance_;
};

}  // namespace warpwatch::compare
