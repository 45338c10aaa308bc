#include "measure/paired/turns.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/metrics.hpp"
#include "core/stats/difference.hpp"

namespace warpwatch::paired {
namespace {

/// One side of one case. Once it has stopped, it takes no more steps.
class Side {
 public:
  Side(conductor::WorkerSuite* suite, const std::optional<CaseId>& id) : suite_(suite), id_(id) {}

  void open() {
    if (id_) attempt([&] { measurement.emplace(suite_->open(*id_)); });
  }
  void close() {
    step([&](conductor::CaseMeasurement& open) { results = open.finish(); });
    measurement.reset();
  }
  void reopen(const protocol::Method& method) {
    close();
    suite_->force_method(*id_, method);
    if (results.empty()) open();
  }
  void step(const std::function<void(conductor::CaseMeasurement&)>& action) {
    if (measurement) attempt([&] { action(*measurement); });
  }

  /// With a steady clock, more launches tell more than longer ones.
  [[nodiscard]] bool may_be_short() const { return measurement && measurement->is_steady(); }

  std::optional<conductor::CaseMeasurement> measurement;
  std::vector<Result> results;

 private:
  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const protocol::CaseEnded& why) {
      measurement.reset();
      results = {suite_->stopped(*id_, why)};
    }
  }

  conductor::WorkerSuite* suite_;
  const std::optional<CaseId>& id_;
};

struct Schedule {
  int rounds = 0;  ///< Even, so that each side goes first as often.
  int samples = 0;
};

/// Rounds are short, so that both sides see the same clock. A side takes about 0.15 s at most,
/// unless its samples are too slow for that.
Schedule schedule_for(double sample_seconds, bool power_hungry) {
  // Under the power cap the clock moves every few tens of milliseconds.
  if (power_hungry && sample_seconds > 0.5e-3 && sample_seconds < 5e-3) {
    return {16, static_cast<int>(std::min(5e-3 / sample_seconds, 6.0))};
  }
  const double most = sample_seconds < 1e-4 ? 24 : 12;
  return {sample_seconds < 0.05  ? 8
          : sample_seconds < 0.5 ? 4
                                 : 2,
          static_cast<int>(std::clamp(0.02 / sample_seconds, 1.0, most))};
}

constexpr double kSlowestShortLaunch = 2.5e-3;  // For a sample.

/// Two rounds hold 16 samples or more, which shows a slow call that recurs. Those after them take
/// 10 ms at most.
Schedule short_schedule_for(double sample_seconds) {
  // The timer's steps are what make the shortest kernels need many samples.
  const double round_seconds = sample_seconds < 30e-6 ? 1.2e-3 : 0.7e-3;
  const double samples = std::clamp(round_seconds / sample_seconds, 8.0, 64.0);
  const int blocks = static_cast<int>(std::clamp(5e-3 / (samples * sample_seconds), 1.0, 4.0));
  return {2 * blocks, static_cast<int>(samples)};
}

/// Launches differ by about this share, so a more precise one buys nothing.
constexpr double kPreciseEnough = 0.006;
/// The host has slow spells of a few milliseconds. More samples tell those from a change, at a
/// tenth of the cost of another launch. These are times the least change of the host that counts.
constexpr double kHostsAgree = 0.8;
constexpr double kMostHostError = 0.5;
constexpr double kMostHostSlowdown = 1.2;
constexpr double kHostMeansAgree = 2.4;

double relative_variance(stats::Reading reading) {
  return reading.variance / (reading.centre * reading.centre);
}

/// How many more samples each side needs, for each that it has.
double lack_of_samples(const Both<Side>& sides) {
  double variance = 0;
  for (const auto& side : sides) {
    variance += relative_variance(stats::reading_of(side.measurement->samples(), 0));
  }
  return variance / (kPreciseEnough * kPreciseEnough) - 1;
}

bool hosts_agree(const Both<Side>& sides) {
  Both<stats::LaunchSummary> hosts;
  for (const auto side : {0, 1}) {
    hosts[side] = stats::summarize_launch(sides[side].measurement->host_samples(), 0);
  }
  const auto& [base, head] = hosts;
  const double least = least_host_change(
      {stats::trimmed_mean(sides[0].measurement->samples()), base.trimmed.centre});
  const auto within = [&](double one, double other, double times) {
    return std::max(one, other) <= (1 + times * least) * std::min(one, other);
  };
  const double error = std::sqrt(relative_variance(base.low) + relative_variance(head.low));
  return error <= kMostHostError * least && within(base.low.centre, head.low.centre, kHostsAgree) &&
         head.trimmed.centre <= (1 + kMostHostSlowdown * least) * base.trimmed.centre &&
         within(base.mean.centre, head.mean.centre, kHostMeansAgree);
}

/// Two rounds of each side. A steady drift favours neither in A B B A.
void take_block(Both<Side>& sides, const Both<std::size_t>& order,
                void (conductor::CaseMeasurement::*round)(int), int samples) {
  for (const auto side : {order[0], order[1], order[1], order[0]}) {
    sides[side].step([&](conductor::CaseMeasurement& open) { (open.*round)(samples); });
  }
}

/// Goes on after the first block only as far as the noise asks. A round has a fixed cost of some 50
/// short samples, so the rest come in as few rounds as may be.
void take_short_turns(Both<Side>& sides, const Both<std::size_t>& order, double sample_seconds) {
  const auto [most_rounds, samples] = short_schedule_for(sample_seconds);
  const auto can_tell = [&] {
    return std::ranges::all_of(sides, [](const Side& side) {
      return side.measurement && !side.measurement->host_samples().empty();
    });
  };
  int size = samples;
  for (int rounds = 2; rounds <= most_rounds; rounds += 2) {
    take_block(sides, order, &conductor::CaseMeasurement::round, size);
    if (!can_tell()) continue;
    const auto have = static_cast<double>(sides[0].measurement->samples().size());
    const double lack = lack_of_samples(sides);
    const double room = most_rounds * samples - have;
    if (!(lack > 0) || room < samples) break;
    size = static_cast<int>(std::clamp((lack + 0.15) * have, 1.0 * samples, room) / 2);
  }
  const double host_samples = std::clamp(6e-3 / sample_seconds, 4.0, 16.0);
  const int blocks = static_cast<int>(std::clamp(3e-3 / (host_samples * sample_seconds), 1.0, 3.0));
  for (int done = 0; done < blocks && can_tell() && !hosts_agree(sides); ++done) {
    take_block(sides, order, &conductor::CaseMeasurement::host_round,
               static_cast<int>(host_samples));
  }
}

}  // namespace

protocol::Method fair_method(protocol::Method own, const protocol::Method& other) {
  // Each timer is what a worker falls back to when the one before it doesn't work.
  static constexpr std::array kFallbacks{Timer::cupti, Timer::delayed, Timer::events};
  const auto* mine = std::ranges::find(kFallbacks, own.timer.value_or(Timer::automatic));
  const auto* theirs = std::ranges::find(kFallbacks, other.timer.value_or(Timer::automatic));
  if (mine < theirs && theirs != kFallbacks.end()) own.timer = other.timer;
  if (other.cache == Cache::flush && (own.cache == Cache::rotate || own.dirty)) {
    own.cache = Cache::flush;
    own.dirty = std::min(own.dirty.value_or(1), other.dirty.value_or(0));
  }
  own.gated &= other.gated;
  own.host_gaps |= !own.gated && other.host_gaps;
  if (own.gated && own.timer == Timer::cupti && other.traced == false) own.traced = false;
  return own;
}

Both<std::vector<Result>> take_turns(const Both<conductor::WorkerSuite*>& suites,
                                     const Both<std::optional<CaseId>>& ids,
                                     const Both<std::size_t>& order) {
  Both<Side> sides{{{suites[0], ids[0]}, {suites[1], ids[1]}}};
  for (const auto side : order) sides[side].open();
  for (int step = 0; step < 2 * kMostFallbacks; ++step) {
    auto& own = sides[order[step % 2]];
    const auto& other = sides[order[1 - step % 2]].measurement;
    if (!own.measurement || !other) break;
    const auto fair = fair_method(own.measurement->method(), other->method());
    if (fair != own.measurement->method()) own.reopen(fair);
  }
  double slowest = 1e-9;
  bool power_hungry = false;
  for (const auto side : order) {
    sides[side].step([&](conductor::CaseMeasurement& measurement) {
      measurement.warm_up(conductor::WarmUp::brief);
      power_hungry |= measurement.is_power_hungry();
      slowest = std::max(slowest, measurement.sample_seconds());
    });
  }
  if (slowest < kSlowestShortLaunch && std::ranges::all_of(sides, &Side::may_be_short)) {
    take_short_turns(sides, order, slowest);
  } else {
    const auto [rounds, samples] = schedule_for(slowest, power_hungry);
    for (int done = 0; done < rounds; done += 2) {
      take_block(sides, order, &conductor::CaseMeasurement::round, samples);
    }
  }
  for (const auto side : order) sides[side].close();
  return {std::move(sides[0].results), std::move(sides[1].results)};
}

}  // namespace warpwatch::paired
