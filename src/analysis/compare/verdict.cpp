#include "analysis/compare/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/compare/same_work.hpp"
#include "core/model/strings.hpp"
#include "core/model/warning_kinds.hpp"

namespace warpwatch::compare {
namespace {

/// An interval at this level, added to the test's own, gives the change found 9 times in 10.
constexpr double kPowerAlpha = 0.2;

/// Another process on the GPU causes slow calls on both sides. The mean's noise then far exceeds
/// the threshold, so the threshold stops no false verdict, and the level is this much stricter.
constexpr double kStricterWithStrays = 20;

/// If the mean's change is within this share of the typical call's, the tighter of the two is
/// given.
constexpr double kMeanAgrees = 0.1;

/// An inconclusive case whose estimate is this much worse is a suspect, however wide its interval.
constexpr double kFarWorse = 0.25;
constexpr double kFarWorseOnHost = 0.5;

/// The slow calls for which the mean is judged, as well as the typical call.
enum class SlowCalls { none, recurring_on_one_side, all };

/// The rule by which one metric is judged.
struct MetricRule {
  double threshold = 0;
  SlowCalls counted = SlowCalls::all;
};

/// A metric that needs a rule of its own gets it here.
MetricRule rule_for(const Match& match, Basis basis, const Design& design, double least) {
  const auto chosen = design.thresholds.of(match.head->id);
  // Most of the host's slow calls are the scheduler's, and one launch cannot show its noise.
  const bool is_host_time = least > 0;  // No other metric has a least change.
  if (is_host_time) {
    const double blind = basis == Basis::threshold ? kBlindHostThreshold : 0;
    return {std::max({chosen.value_or(0), least, blind}), SlowCalls::recurring_on_one_side};
  }
  if (basis == Basis::exact) return {chosen.value_or(0), SlowCalls::none};
  if (basis != Basis::threshold) return {chosen.value_or(kDefaultThreshold)};
  // Under a stopping rule the user chose a threshold for many pairs, and the time allowed only one.
  if (!design.stopping.looks.empty()) return {std::max(chosen.value_or(0), kBlindThreshold)};
  return {chosen.value_or(kBlindThreshold)};
}

/// Says what the kernels' resources and shapes cannot show.
const char* hidden_cause(Likeness work) {
  return work == Likeness::other_arguments
             ? "the same kernels get other arguments, or other streams"
         : work == Likeness::other_inputs ? "the same kernels and arguments get other data"
                                          : "";
}

/// Kernels' times are means, so they explain a difference of the results' means.
Explanation explain_means(Result base, Result head, const Evidence& mean) {
  base.value = mean.base;
  head.value = mean.head;
  return explain(base, head);
}

}  // namespace

Test::Test(const Match& match, const Design& design, double least, Likeness work)
    : match_(match),
      higher_is_better_(match.base->better == Better::higher ||
                        match.head->better == Better::higher),
      on_host_(least > 0),
      work_(work) {
  const Launches launches(*match.base, *match.head, design.in_turns);
  const auto rule = rule_for(match, launches.basis, design, least);
  basis_ = launches.basis;
  launches_ = static_cast<int>(
      std::max(launches.pairs.size(), std::min(launches.base.size(), launches.head.size())));
  processes_ = launches.processes > 0 ? launches.processes : launches_;
  by_process_ = launches.by_process;
  threshold_ = rule.threshold;
  lacks_pairs_ = on_host_ && basis_ == Basis::threshold && design.in_turns;
  if (basis_ == Basis::paired) alpha_ *= design.stopping.share_at(launches_);
  typical_ = typical_difference(launches);

  const auto mean = rule.counted != SlowCalls::none && typical_.logarithmic
                        ? mean_difference(launches)
                        : std::nullopt;
  if (mean && std::max(std::abs(mean->change()), std::abs(typical_.change())) > threshold_) {
    imbalance_ = find_imbalance(launches, threshold_ / 2);
    if (imbalance_ && rule.counted != SlowCalls::all && imbalance_->chance > kAlpha)
      imbalance_.reset();
    if (imbalance_) mean_ = mean;
  }

  if (work == Likeness::same && (on_host_ || match.head->metric == "time")) {
    const double threshold = rule_for(match, Basis::paired, design, least).threshold;
    const bool recurs = imbalance_ && imbalance_->suspicious;
    if (const auto agreed = recurs ? std::nullopt : agreement(launches, threshold, on_host_)) {
      basis_ = Basis::work;
      threshold_ = threshold;
      alpha_ = kAlpha;
      typical_ = *agreed;
    }
  }

  // A case whose pairs all lie close to zero cannot pass the threshold, and needs no share of the
  // error rate. With no change that magnitude is independent of the t statistic, so leaving such
  // cases out keeps the level (Bourgon et al., 2010). That is not known under a stopping rule.
  const bool cannot_pass = design.stopping.looks.empty() && basis_ == Basis::paired && !mean_ &&
                           typical_.magnitude <= threshold_ / 2;
  shares_error_rate_ = is_statistical() && !cannot_pass;
}

bool Test::is_statistical() const { return basis_ != Basis::exact && basis_ != Basis::threshold; }

bool Test::is_within_threshold(const Evidence& evidence, double amount) const {
  // Rounding must not carry a change of exactly the threshold beyond it.
  return std::abs(evidence.as_share(amount)) <= threshold_ * (1 + 1e-9);
}

/// Too much noise to rule a change out is no reason to pass over a large slowdown.
bool Test::is_far_worse(const Evidence& evidence) const {
  const double estimate = evidence.difference.estimate;
  return (estimate > 0) != higher_is_better_ && !is_within_threshold(evidence, estimate) &&
         std::abs(estimate) > std::log1p(on_host_ ? kFarWorseOnHost : kFarWorse);
}

Verdict Test::verdict_on(const Evidence& evidence, double suite_alpha) const {
  const auto& difference = evidence.difference;
  if (is_within_threshold(evidence, difference.estimate)) {
    const auto [low, high] = difference.interval(alpha_);
    const bool bounded = is_within_threshold(evidence, low) && is_within_threshold(evidence, high);
    return bounded && basis_ != Basis::threshold ? Verdict::unchanged : Verdict::inconclusive;
  }
  if (!difference.excludes_zero(is_statistical() ? suite_alpha : alpha_)) {
    return Verdict::inconclusive;
  }
  const bool worse = (difference.estimate > 0) != higher_is_better_;
  return worse ? Verdict::regressed : Verdict::improved;
}

Verdict Test::verdict_on_mean(double suite_alpha) const {
  const double level = imbalance_->in_both ? suite_alpha / kStricterWithStrays : suite_alpha;
  // A few slow calls in each launch give a noisy mean. If the launches that have them already rule
  // out chance for the suite, the mean only has to agree.
  return verdict_on(*mean_, imbalance_->chance < level ? alpha_ : level);
}

bool Test::goes_by_the_mean(double suite_alpha) const {
  if (!mean_) return false;
  const auto typical = verdict_on(typical_, suite_alpha);
  if (!is_change(typical)) return true;
  const double estimate = typical_.difference.estimate;
  if (std::abs(mean_->difference.estimate - estimate) < kMeanAgrees * std::abs(estimate))
    return false;
  if (is_change(verdict_on_mean(suite_alpha))) return true;
  // The mean is too noisy to decide. A change in the typical call stands if the mean points the
  // same way, and a regression also stands against slow calls in base that may be strays.
  const bool agree = mean_->change() * typical_.change() > 0 &&
                     !is_within_threshold(*mean_, mean_->difference.estimate);
  return !agree && (typical == Verdict::improved || imbalance_->significant);
}

void Test::describe(const Evidence& evidence, double suite_alpha, Row& row) const {
  const auto& difference = evidence.difference;
  row.basis = basis_;
  row.base = evidence.base;
  row.head = evidence.head;
  row.launches = launches_;
  row.processes = processes_;
  row.by_process = by_process_;
  row.work = work_;
  row.threshold = threshold_;
  if (evidence.head == evidence.base) row.change = 0;
  if (evidence.base == 0) return;
  row.change = evidence.head / evidence.base - 1;
  if (!is_statistical()) return;
  const auto [low, high] = difference.interval(alpha_);
  row.interval = evidence.base > 0 ? Interval{evidence.as_share(low), evidence.as_share(high)}
                                   : Interval{-high, -low};
  row.detectable = evidence.as_share(difference.interval(suite_alpha).half_width() +
                                     difference.interval(kPowerAlpha).half_width());
  if (difference.outliers > 0) {
    row.warnings.push_back(
        {warn::kOutliers, "a pair lay far from all the others, and was given less weight."});
  }
}

/// Writes the row's note and marks a suspect. It also withdraws a verdict that rests only on calls
/// wavering between two modes.
void Test::annotate(const Evidence& evidence, bool by_mean, Row& row) const {
  const auto& [base, head] = match_;
  const auto& difference = evidence.difference;
  if (is_within_threshold(evidence, difference.estimate)) return;
  if (basis_ == Basis::exact) {
    row.note = trimmed(fmt::format("exactly {} → {} {}", base->value, head->value, row.unit));
    return;
  }
  if (row.verdict == Verdict::inconclusive) {
    const auto own = difference.interval(kAlpha);
    const bool beyond = difference.excludes_zero(kAlpha) &&
                        !is_within_threshold(evidence, own.low) &&
                        !is_within_threshold(evidence, own.high);
    row.suspect = beyond || (by_mean ? imbalance_->suspicious : is_far_worse(evidence));
    if (basis_ == Basis::threshold) row.note = "the samples vary as much";
    if (difference.excludes_zero(alpha_)) row.note = "could be chance, among this many cases";
  }
  const bool matters = by_mean || row.suspect || is_change(row.verdict);
  const auto mix = matters ? call_mix(*base, *head) : std::nullopt;
  // Where both sides have two modes, a launch is slow because it drew more of the slower one.
  const bool mixed = mix && mix->two_modes && std::min(mix->base_share, mix->head_share) > 0.1;
  if (by_mean && !imbalance_->slow_launches.empty() && !mixed) {
    row.note = imbalance_->slow_launches;
    return;
  }
  if (!mix) return;
  // The mix is worth a note only if the fast calls leave most of the change unexplained.
  const double unexplained = difference.estimate - std::log1p(mix->fast_change);
  if ((by_mean || mix->two_modes) && std::abs(unexplained) > std::abs(difference.estimate) / 2) {
    row.note = mix->describe(row.unit);
  }
  if (mix->is_wavering(threshold_)) {
    row.verdict = Verdict::inconclusive;
    row.suspect = false;
  }
}

void Test::judge(std::size_t family, Row& row) const {
  const auto& [base, head] = match_;
  const double suite_alpha = alpha_ / static_cast<double>(family);
  if (basis_ == Basis::work) {
    describe(typical_, suite_alpha, row);
    row.verdict = Verdict::unchanged;
    return;
  }
  const bool by_mean = goes_by_the_mean(suite_alpha);
  const auto& evidence = by_mean ? *mean_ : typical_;
  describe(evidence, suite_alpha, row);
  if (lacks_pairs_) {
    row.verdict = Verdict::inconclusive;
    row.suspect = is_far_worse(evidence);
    return;
  }
  row.verdict = by_mean ? verdict_on_mean(suite_alpha) : verdict_on(typical_, suite_alpha);
  annotate(evidence, by_mean, row);
  if (row.verdict == Verdict::inconclusive) row.why = changed_kernels(*base, *head);
  if (!is_change(row.verdict)) return;
  if (row.note.empty() && !on_host_ && basis_ != Basis::exact) row.note = hidden_cause(work_);
  row.why = by_mean ? explain_means(*base, *head, evidence) : explain(*base, *head);
  if (base->profile && head->profile) {
    row.profile = hotspots::diff_profiles(*base->profile, *head->profile);
  }
}

}  // namespace warpwatch::compare
