#include "analysis/compare/slow_calls.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/units.hpp"
#include "core/stats/fisher.hpp"
#include "core/stats/modes.hpp"

namespace warpwatch::compare {
namespace {

/// Strays are on both sides unless one side has them in over three times as many launches.
constexpr int kLopsided = 3;
/// A side counts as free of slow calls if they add under a tenth of what they add to the other.
constexpr double kRareBeside = 10;
/// Where both sides have slow calls, only a difference at this level keeps a case from `unchanged`.
constexpr double kStraysAlpha = 0.005;
/// Slow calls in just one of this many launches are strays, since they did not recur.
constexpr int kLaunchesToExcuseCalls = 8;
/// Just one slow launch in this many is no longer pursued. It still keeps a case from `unchanged`.
constexpr int kLaunchesToExcuseALaunch = 16;
/// Launches of identical code differ by up to 4% (two steps of the timer in a 1 µs kernel).
constexpr double kLeastSlowLaunch = 0.05;
/// A call is slow if it takes this many times the median. Jitter stays under it.
constexpr double kSlowCall = 1.15;
constexpr double kFarSlower = 1.5;

// Two modes near an even mix trade places from run to run. That passes for no change while both
// mixes lie within 10 points of even, and neither the mix nor the mean moves by more than 15%.
constexpr double kNearlyEven = 0.10;
constexpr double kMostWavering = 0.15;

std::vector<double> centres_of(const std::vector<stats::LaunchSummary>& launches,
                               stats::Reading stats::LaunchSummary::* member) {
  std::vector<double> centres;
  centres.reserve(launches.size());
  for (const auto& launch : launches) centres.push_back((launch.*member).centre);
  return centres;
}

int fewer_launches(const Launches& launches) {
  return static_cast<int>(std::min(launches.base.size(), launches.head.size()));
}

std::optional<Imbalance> imbalance_of_calls(const Launches& launches, double least) {
  constexpr auto kExcess = &stats::LaunchSummary::excess;
  const auto difference = stats::unpaired_difference(stats::readings_of(launches.base, kExcess),
                                                     stats::readings_of(launches.head, kExcess));
  if (std::abs(difference.estimate) <= least) return std::nullopt;

  auto fewer = centres_of(launches.base, kExcess);
  auto more = centres_of(launches.head, kExcess);
  if (difference.estimate < 0) std::swap(fewer, more);
  const auto affected = [&](const std::vector<double>& side, double share) {
    const double limit = stats::median(fewer) + share * std::abs(difference.estimate);
    const auto count = std::ranges::count_if(side, [&](double excess) { return excess > limit; });
    return stats::Tally{static_cast<std::size_t>(count), side.size()};
  };
  const bool in_both = stats::mean(more) <= kRareBeside * stats::mean(fewer);
  if (difference.excludes_zero(in_both ? kStraysAlpha : kAlpha)) {
    const double chance = 2 * stats::fisher_chance(affected(more, 0.25), affected(fewer, 0.25));
    return Imbalance{.significant = true, .suspicious = true, .in_both = in_both, .chance = chance};
  }
  if (affected(more, 0.5).hits <= kLopsided * affected(fewer, 0.5).hits) return std::nullopt;
  const bool recurs = affected(more, 0.5).hits > 1;
  if (!recurs && fewer_launches(launches) >= kLaunchesToExcuseCalls) return std::nullopt;
  return Imbalance{.suspicious = recurs, .in_both = in_both};
}

/// Gives each side's slow launches, as the logarithms of their times over the usual one.
std::array<std::vector<double>, 2> slow_launches(const Launches& launches) {
  std::array logs{centres_of(launches.base, &stats::LaunchSummary::trimmed),
                  centres_of(launches.head, &stats::LaunchSummary::trimmed)};
  for (auto& side : logs) {
    for (double& time : side) time = std::log(time);
  }
  // In a pair, a launch is slow only against its partner: a neighbour may have slowed both.
  if (launches.basis == Basis::paired) {
    for (std::size_t i = 0; i < logs[0].size(); ++i) {
      logs[1][i] -= logs[0][i];
      logs[0][i] = -logs[1][i];
    }
  }
  for (auto& side : logs) {
    const auto [middle, reach] = stats::usual_range(side, 0);
    for (double& time : side) time -= middle;
    std::erase_if(side, [&](double time) { return time <= std::max(reach, kLeastSlowLaunch); });
  }
  return logs;
}

std::optional<Imbalance> imbalance_of_launches(const Launches& launches, double least) {
  const auto slow = slow_launches(launches);
  const bool in_head = slow[1].size() > slow[0].size();
  const auto& more = slow[in_head ? 1 : 0];
  if (more.size() <= kLopsided * slow[in_head ? 0 : 1].size()) return std::nullopt;
  const auto all = (in_head ? launches.head : launches.base).size();
  const double factor = std::exp(stats::mean(more));
  if ((factor - 1) * static_cast<double>(more.size()) <= least * static_cast<double>(all)) {
    return std::nullopt;
  }
  return Imbalance{
      .suspicious = more.size() > 1 || fewer_launches(launches) < kLaunchesToExcuseALaunch,
      .slow_launches = fmt::format("slow launches: {} of {} in {} took {:.3g} times as long",
                                   more.size(), all, in_head ? "head" : "base", factor)};
}

std::vector<double> all_samples(const Result& result) {
  std::vector<double> all;
  for (const auto& launch : result.launches) {
    for (const auto& round : launch.rounds) all.insert(all.end(), round.begin(), round.end());
  }
  return all;
}

struct Groups {
  double fast = 0;
  double slow = 0;
  double slow_share = 0;
  bool two_modes = false;
};

Groups groups_of(const Result& result, bool may_have_modes = true) {
  auto samples = all_samples(result);
  if (const auto modes = stats::two_modes(samples, timer_step(result)); modes && may_have_modes) {
    return {modes->low, modes->high, modes->high_share, true};
  }
  const double limit = kSlowCall * stats::median(samples) + 2 * timer_step(result);
  const auto slow = std::ranges::partition(samples, [&](double x) { return x <= limit; });
  return {stats::mean({samples.begin(), slow.begin()}), slow.empty() ? 0 : stats::mean(slow),
          static_cast<double>(slow.size()) / static_cast<double>(samples.size())};
}

}  // namespace

std::optional<Imbalance> find_imbalance(const Launches& launches, double least) {
  auto of_calls = imbalance_of_calls(launches, least);
  if (of_calls && of_calls->significant) return of_calls;
  const auto of_launches = imbalance_of_launches(launches, least);
  return of_launches ? of_launches : of_calls;
}

std::string CallMix::describe(const std::string& unit) const {
  if (two_modes) {
    return fmt::format(
        "a shift between two modes, at {} and {}: the slower one's share went from {:.0f}% to "
        "{:.0f}%",
        format_value(fast, unit), format_value(base_slow > 0 ? base_slow : head_slow, unit),
        100 * base_share, 100 * head_share);
  }
  const auto side = [&](double share, double level) {
    return share == 0
               ? std::string("none")
               : fmt::format("{:.2g}% of calls take {}", 100 * share, format_value(level, unit));
  };
  return fmt::format("rare slow calls: in head {}, in base {}; the others take {}",
                     side(head_share, head_slow), side(base_share, base_slow),
                     format_value(fast, unit));
}

bool CallMix::is_wavering(double threshold) const {
  const auto mean_at = [&](double share) { return fast + share * (base_slow - fast); };
  return two_modes && std::abs(fast_change) <= threshold &&
         std::abs(head_slow - base_slow) <= threshold * base_slow &&
         std::abs(base_share - 0.5) <= kNearlyEven && std::abs(head_share - 0.5) <= kNearlyEven &&
         std::abs(head_share - base_share) <= kMostWavering &&
         std::abs(mean_at(head_share) / mean_at(base_share) - 1) <= kMostWavering;
}

std::optional<CallMix> call_mix(const Result& base, const Result& head) {
  if (base.launches.empty() || head.launches.empty() || head.better == Better::higher ||
      base.value <= 0 || head.value <= 0) {
    return std::nullopt;
  }
  auto before = groups_of(base);
  auto after = groups_of(head);
  // One side's modes are beside the point if the other has rare calls that are far slower.
  if (!after.two_modes && after.slow > kFarSlower * before.slow) before = groups_of(base, false);
  if (!before.two_modes && before.slow > kFarSlower * after.slow) after = groups_of(head, false);
  if (before.slow_share == 0 && after.slow_share == 0) return std::nullopt;
  return CallMix{before.fast,
                 before.slow_share,
                 after.slow_share,
                 before.slow,
                 after.slow,
                 before.two_modes || after.two_modes,
                 after.fast / before.fast - 1};
}

}  // namespace warpwatch::compare
