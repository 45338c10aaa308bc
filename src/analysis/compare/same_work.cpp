#include "analysis/compare/same_work.hpp"

#include <algorithm>
#include <cmath>

namespace warpwatch::compare {
namespace {

/// The least standard deviations of a pair's difference, as shares.
constexpr double kLeastPairDeviation = 0.006;
constexpr double kLeastHostPairDeviation = 0.04;
/// Twice the threshold must lie outside the interval at this level: a chance of 1% on its side.
constexpr double kRuledOutAlpha = 0.02;
/// Times the threshold, for the means on the host, which its slow spells move.
constexpr double kMostHostMeanThresholds = 2.5;

bool slow_calls_agree(const std::vector<Pair>& pairs, double threshold, bool on_host) {
  std::vector<double> differences;
  for (const auto& [base, head, process] : pairs) {
    differences.push_back(on_host ? head.mean.centre / base.mean.centre - 1
                                  : head.excess.centre - base.excess.centre);
  }
  return std::abs(stats::median(differences)) <=
         (on_host ? kMostHostMeanThresholds : 1) * threshold;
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

  const double least = on_host ? kLeastHostPairDeviation : kLeastPairDeviation;
  const double variance = std::max({least * least, stats::mean(of_samples),
                                    levels.size() > 1 ? stats::variance(differences) : 0});
  const double of_processes = launches.processes > 1 ? launches.of_processes.variance : 0;
  const stats::VariancePart part{variance / static_cast<double>(levels.size()) + of_processes,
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
