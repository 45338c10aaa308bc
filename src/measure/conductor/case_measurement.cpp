#include "measure/conductor/case_measurement.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/metrics.hpp"
#include "measure/conductor/result_checks.hpp"
#include "measure/conductor/result_pool.hpp"

namespace warpwatch::conductor {
namespace {

// A round is one request to the worker. It is long enough to hide the request's cost, and short
// enough that two sides that take turns meet the same clock and temperature.
constexpr double kRoundSeconds = 1e-3;
constexpr double kMessageSeconds = 2e-4;  // A request and its reply.
constexpr double kMostSamplesInARound = 32;
constexpr double kFewestSamplesInARound = 4;  // Enough to show an outlier.
constexpr double kSlowSampleSeconds = 0.02;   // From here on, a round is one sample.
// The host's time is judged more coarsely than the GPU's, and its calls are extra.
constexpr int kSamplesForEachHostSample = 4;
constexpr int kQuickSamplesForEachHostSample = 2;
constexpr int kMostHostSamplesInARound = 12;
constexpr std::size_t kMostSlowHostSamples = 12;  // In a launch.
constexpr double kQuickSampleSeconds = 100e-6;

// Warming up ends when the clock has stopped rising and the times have stopped drifting.
constexpr double kPowerCapSeconds = 0.3;  // The cap acts within 0.1 s, and then hunts for a while.
constexpr double kCapWouldShowSeconds = 0.12;
constexpr double kLongestWarmUp = 1;
constexpr double kLongestBriefWarmUp = 0.05;

/// A difference between earlier and later samples is drift if it passes both of these.
struct Drift {
  double share;   ///< Of the later level.
  double errors;  ///< Standard errors of the difference.
};
constexpr Drift kStillWarming{0.01, 3};
constexpr Drift kUnsettled{0.05, 6};  // Strict enough that a warning is worth reading.
constexpr std::size_t kFewestSamplesForDrift = 12;

/// When one launch has sampled enough. Launches of the same case differ by a few tenths of a
/// percent whatever their length, so more precision within one buys nothing: the time is better
/// spent on another launch. A launch stops at that precision, or at the first of its limits.
struct SamplingRule {
  double precision;  ///< The standard error of the estimate, as a share of it.
  double most_seconds;
  int most_rounds;

  [[nodiscard]] bool is_met(const std::vector<double>& samples, double seconds, int rounds) const {
    const double error = std::sqrt(stats::trimmed_mean_variance(samples));
    const bool precise = precision > 0 && error <= precision * stats::trimmed_mean(samples);
    return precise || seconds > most_seconds || rounds >= most_rounds;
  }
};
constexpr SamplingRule kUsualRule{0.003, 0.05, 6};
/// A power cap moves the clock up and down. Samples then agree for a while and still mislead, so
/// the launch runs for long enough to see several such moves.
constexpr SamplingRule kRuleUnderPowerCap{0, 0.1, 64};
constexpr int kFewestRounds = 2;
constexpr int kFewestSlowRounds = 4;          // Of one sample.
constexpr double kOneRoundSampleSeconds = 1;  // A call this long needs only one round.

/// Whether the later half of the samples differs from the earlier.
bool drifted(std::span<const double> samples, Drift drift) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  if (middle == samples.begin()) return false;
  const std::vector<double> earlier(samples.begin(), middle);
  const std::vector<double> later(middle, samples.end());
  const double level = stats::trimmed_mean(later);
  const double noise =
      std::sqrt(stats::trimmed_mean_variance(earlier) + stats::trimmed_mean_variance(later));
  return std::abs(level - stats::trimmed_mean(earlier)) >
         std::max(drift.share * level, drift.errors * noise);
}

}  // namespace

CaseMeasurement::CaseMeasurement(RoundSource& worker, CaseId id, const protocol::Opened& opened,
                                 std::optional<Gpu> gpu)
    : worker_(worker), id_(std::move(id)), opened_(opened), gpu_(std::move(gpu)) {}

int CaseMeasurement::round_size() const {
  const double fewest = sample_seconds() < kSlowSampleSeconds ? kFewestSamplesInARound : 1;
  return static_cast<int>(
      std::clamp(kRoundSeconds / sample_seconds(), fewest, kMostSamplesInARound));
}

double CaseMeasurement::round_seconds() const {
  const int waking = gpu_ && sample_seconds() < protocol::kFeelsIdlingSeconds ? 1 : 0;
  return (waking + round_size()) * sample_seconds() + kMessageSeconds;
}

void CaseMeasurement::warm_up(WarmUp how) {
  std::vector<double> seen;
  int clock = 0;
  // The worker's first calls have already warmed up anything this slow.
  if (!is_timed() || sample_seconds() > kLongestWarmUp / 4) return;
  if (is_steady()) return;
  for (int rounds = 1;; ++rounds) {
    const auto round = worker_.ask(protocol::TimeRound{round_size(), true});
    seen.insert(seen.end(), round.samples.begin(), round.samples.end());
    const double spent = rounds * round_seconds();
    const auto now = round.conditions.value_or(Conditions{});
    const bool throttled = !now.throttling.empty();
    const bool waking = std::exchange(clock, now.sm_mhz_max) != now.sm_mhz_max && !throttled;
    const double cap_seconds = throttled              ? kPowerCapSeconds
                               : opened_.power_hungry ? kCapWouldShowSeconds
                                                      : 0;
    const bool awaits_cap = how == WarmUp::sustained && spent < cap_seconds;
    const auto recent = std::span(seen).subspan(rounds > 2 ? seen.size() / 3 : 0);
    settled_ = rounds >= 2 && !waking && !awaits_cap && !drifted(recent, kStillWarming);
    const double longest = how == WarmUp::sustained ? kLongestWarmUp : kLongestBriefWarmUp;
    if (settled_ || spent > longest) break;
  }
  settled_ |= how == WarmUp::brief;
}

void CaseMeasurement::call(int times) {
  if (is_timed()) worker_.ask(protocol::TimeRound{times, true});
}

int CaseMeasurement::host_samples_for(int samples) const {
  if (!gpu_ || (sample_seconds() >= kSlowSampleSeconds && !host_.empty())) return 0;
  const bool quick = sample_seconds() < kQuickSampleSeconds;
  if (!quick && host_.size() >= kMostSlowHostSamples) return 0;
  const int share = samples / (quick ? kQuickSamplesForEachHostSample : kSamplesForEachHostSample);
  return std::clamp(share, 1, kMostHostSamplesInARound);
}

void CaseMeasurement::round(int samples) {
  if (!is_timed()) return;
  auto round = worker_.ask(protocol::TimeRound{samples, false, "", host_samples_for(samples)});
  host_.insert(host_.end(), round.host.begin(), round.host.end());
  time_.rounds.push_back(std::move(round.samples));
  if (!round.wall.empty()) wall_.rounds.push_back(std::move(round.wall));
  merge(conditions_, round.conditions);
}

void CaseMeasurement::host_round(int samples) {
  const auto round = worker_.ask(protocol::TimeRound{1, true, "", samples});
  host_.insert(host_.end(), round.host.begin(), round.host.end());
}

void CaseMeasurement::sample() {
  if (!is_timed()) return;
  const int fewest = sample_seconds() > kOneRoundSampleSeconds ? 1
                     : round_size() == 1                       ? kFewestSlowRounds
                                                               : kFewestRounds;
  for (int rounds = 1;; ++rounds) {
    round(round_size());
    if (rounds < fewest) continue;
    const auto samples = time_.samples();
    const double spent =
        rounds * round_seconds() + static_cast<double>(host_.size()) * sample_seconds();
    const bool capped = conditions_ && !conditions_->throttling.empty();
    const bool drifts = samples.size() >= kFewestSamplesForDrift && drifted(samples, kUnsettled);
    if (is_steady() && (capped || drifts)) {
      // It did need warming up.
      opened_.warm = false;
      time_ = wall_ = {};
      host_.clear();
      conditions_.reset();
      warm_up(WarmUp::sustained);
      rounds = 0;
    } else if ((capped ? kRuleUnderPowerCap : kUsualRule).is_met(samples, spent, rounds)) {
      settled_ &= !drifts;
      return;
    }
  }
}

Result CaseMeasurement::timing(std::string metric, Launch launch) const {
  Result result{.id = id_, .metric = std::move(metric), .launches = {std::move(launch)}};
  result.summarize();
  if (opened_.foreign) return result;
  result.timer = *method().timer;
  result.cache = *method().cache;
  return result;
}

Result CaseMeasurement::time(protocol::Closed& closed) const {
  auto time = timing("time", time_);
  if (gpu_ && !opened_.foreign) time.gated = method().gated;
  time.method.timing = opened_.timing;
  time.traced = method().traced;
  time.launches[0].work = closed.work;
  time.launches[0].gaps = closed.gaps;
  time.flops = closed.flops;
  time.bytes = closed.bytes;
  time.kernels = std::move(closed.kernels);
  time.conditions = conditions_;
  time.warnings = std::move(closed.warnings);
  if (!settled_) time.warnings.push_back(unsettled_warning());
  if (gpu_) check_against_device(time, *gpu_, closed.peak_flops);
  return time;
}

std::vector<Result> CaseMeasurement::finish() {
  auto closed = worker_.ask(protocol::Close{});
  if (is_timed() && time_.rounds.empty()) return {};
  std::vector<Result> results;
  if (is_timed()) results.push_back(time(closed));
  if (!host_.empty() && std::ranges::count(closed.metrics, kHostTime, &Result::metric) == 0) {
    // It names no timer or cache mode, so its series goes on when those change.
    results.push_back({.id = id_, .metric = kHostTime, .launches = {{std::nullopt, {host_}}}});
    results.back().summarize();
  }
  if (!wall_.rounds.empty()) {
    results.push_back(timing(kWallTime, wall_));
    results.back().timer = Timer::host;
  }
  for (auto& metric : closed.metrics) {
    metric.id = id_;
    if (metric.status == Status::ok) metric.launches = {{std::nullopt, {{metric.value}}}};
    results.push_back(std::move(metric));
  }
  return results;
}

}  // namespace warpwatch::conductor
