#include "analysis/compare/same_work.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpwatch::compare {
namespace {

/// The least standard deviation of a pair's difference, as a share, and the part of it that repeats
/// within a process don't average away.
struct LeastNoise {
  double of_pair;
  double of_processes;
};
constexpr LeastNoise kOnGpu{0.006, 0.003};
constexpr LeastNoise kOnHost{0.04, 0.03};
/// Twice the threshold must lie outside the interval at this level: a chance of 1% on its side.
constexpr double kRuledOutAlpha = 0.02;
/// Times the threshold, for the host's calls beyond the lower quartile, which its slow spells move.
constexpr double kMostHostSlowdown = 1.25;
constexpr double kMostHostMeanChange = 2.5;

bool slow_calls_agree(const std::vector<Pair>& pairs, double threshold, bool on_host) {
  using Summary = stats::LaunchSummary;
  const auto usual = [&](stats::Reading Summary::* member, const auto& difference) {
    std::vector<double> all;
    all.reserve(pairs.size());
    for (const auto& pair : pairs)
      all.push_back(difference((pair.head.*member).centre, (pair.base.*member).centre));
    return stats::median(all);
  };
  if (!on_host) return std::abs(usual(&Summary::excess, std::minus())) <= threshold;
  return usual(&Summary::trimmed, std::divides()) - 1 <= kMostHostSlowdown * threshold &&
         std::abs(usual(&Summary::mean, std::divides()) - 1) <= kMostHostMeanChange * threshold;
}

}  // namespace

std::optional<Evidence> agreement(const Launches& launches, double threshold, bool on_host) {
  const auto member = on_host ? &stats::LaunchSummary::low : &stats::LaunchSummary::trimmed;
  std::vector<double> levels;
  std::vector<double> differences;
  std::vector<double> of_samples;
  for (const auto& pair : launches.by_process ? by_process(launches.pairs) : launches.pairs) {
    const auto& base = pair.base.*member;
    const auto& head = pair.head.*member;
    if (base.centre <= 0 || head.centre <= 0) return std::nullopt;
    levels.push_back(base.centre);
    differences.push_back(std::log(head.centre / base.centre));
    of_samples.push_back(base.variance / std::pow(base.centre, 2) +
                         head.variance / std::pow(head.centre, 2));
  }
  if (levels.empty() || !slow_calls_agree(launches.pairs, threshold, on_host)) return std::nullopt;

  const auto least = on_host ? kOnHost : kOnGpu;
  const double of_pair = std::max({std::pow(least.of_pair, 2), stats::mean(of_samples),
                                   levels.size() > 1 ? stats::variance(differences) : 0});
  const double shared = std::pow(least.of_processes, 2);
  const double seen = launches.processes > 1 ? launches.of_processes.variance : 0;
  const stats::VariancePart part{(of_pair - shared) / static_cast<double>(levels.size()) +
                                     std::max(shared / launches.processes, seen),
                                 INFINITY};
  Evidence evidence{.base = stats::mean(levels),
                    .difference = stats::with_variance(stats::mean(differences), {&part, 1})};
  evidence.head = evidence.base * (1 + evidence.change());
  const auto [low, high] = evidence.difference.interval(kRuledOutAlpha);
  const bool agree =
      std::abs(evidence.change()) <= threshold && std::max(-low, high) <= std::log1p(2 * threshold);
  return agree ? std::optional(evidence) : std::nullopt;
}

}  // namespace warpwatch::compare
