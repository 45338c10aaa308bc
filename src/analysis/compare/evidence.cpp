#include "analysis/compare/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace warpwatch::compare {
namespace {

using stats::LaunchSummary;
using stats::Reading;
using stats::VariancePart;
using Readings = std::vector<Reading>;

constexpr double kGiven = INFINITY;  // The degrees of freedom of a variance that is not estimated.

/// Processes are taken to differ at this level. It is high, since doubting them only costs time
/// (Bancroft, 1944).
constexpr double kProcessesAlpha = 0.1;

/// A graph's time moves with the process, and no control takes that out. A few processes can all
/// lean one way, so this standard deviation is assumed of their differences.
constexpr double kLeastGraphDeviation = 0.01;

bool has_gaps_without_control(const Result& result) {
  return std::ranges::any_of(
      result.launches, [](const Launch& launch) { return launch.gaps && !launch.gaps->control; });
}

LaunchSummary summary_of_number(double value) { return {{value}, {value}}; }

std::vector<LaunchSummary> summaries_of(const Result& result) {
  std::vector<LaunchSummary> summaries;
  summaries.reserve(result.launches.size());
  for (const auto& launch : result.launches) {
    summaries.push_back(stats::summarize_launch(launch.samples(), timer_step(result)));
  }
  if (summaries.empty()) summaries.push_back(summary_of_number(result.value));
  return summaries;
}

/// Reduces a side to the value that its result states, for a comparison of two single numbers.
LaunchSummary as_one_number(double value, const std::vector<LaunchSummary>& launches) {
  const auto pooled = [&](Reading LaunchSummary::* member) {
    const auto readings = stats::readings_of(launches, member);
    if (readings.size() == 1) return readings[0];
    return Reading{stats::mean_centre(readings), stats::variance_of_mean(readings).variance};
  };
  return {{value, pooled(&LaunchSummary::trimmed).variance},
          pooled(&LaunchSummary::mean),
          pooled(&LaunchSummary::excess)};
}

/// Without logarithms, differences are a share of this.
double scale_of(const Evidence& evidence) {
  return evidence.base != 0   ? std::abs(evidence.base)
         : evidence.head != 0 ? std::abs(evidence.head)
                              : 1;
}

/// Turns a variance around `level` into one on the scale of the difference.
double relative(const Evidence& evidence, double variance, double level) {
  return variance / std::pow(evidence.logarithmic ? level : scale_of(evidence), 2);
}

Reading difference_of(const Evidence& evidence, const Reading& base, const Reading& head) {
  return {evidence.logarithmic ? std::log(head.centre / base.centre)
                               : (head.centre - base.centre) / scale_of(evidence),
          relative(evidence, base.variance, base.centre) +
              relative(evidence, head.variance, head.centre)};
}

/// Gives the two levels, and no difference yet.
Evidence levels_of(const Readings& base, const Readings& head) {
  const auto positive = [](const Reading& reading) { return reading.centre > 0; };
  return {
      .base = stats::mean_centre(base),
      .head = stats::mean_centre(head),
      .logarithmic = std::ranges::all_of(base, positive) && std::ranges::all_of(head, positive)};
}

void add_variance(stats::Difference& difference, VariancePart more) {
  if (more.variance == 0) return;
  const std::array parts{VariancePart{std::pow(difference.error, 2), difference.freedom}, more};
  const auto both = stats::with_variance(difference.estimate, parts);
  difference.error = both.error;
  difference.freedom = both.freedom;
}

Evidence from_pairs(const Readings& base, const Readings& head) {
  auto evidence = levels_of(base, head);
  Readings differences;
  double squares = 0;
  for (std::size_t i = 0; i < base.size(); ++i) {
    differences.push_back(difference_of(evidence, base[i], head[i]));
    squares += std::pow(differences.back().centre, 2);
  }
  evidence.difference = stats::paired_difference(differences);
  evidence.magnitude = std::sqrt(squares / static_cast<double>(base.size()));
  // Drift that a pair shares cancels in its ratio, and would not in the ratio of two averages.
  evidence.head = evidence.base + evidence.change() * scale_of(evidence);
  return evidence;
}

Evidence from_launches(const Readings& base, const Readings& head, const Launches& launches) {
  const auto& noise = launches.noise;
  auto evidence = levels_of(base, head);
  std::vector<VariancePart> parts;
  for (const auto* side : {&base, &head}) {
    if (side->size() < 2) continue;
    auto part = stats::variance_of_mean(*side);
    part.variance = relative(evidence, part.variance, stats::mean_centre(*side));
    parts.push_back(part);
  }
  parts.push_back(launches.of_processes);
  if (!noise) parts.push_back({kDrift * kDrift, kGiven});
  const double estimate = difference_of(evidence, {evidence.base}, {evidence.head}).centre;
  evidence.difference = stats::with_variance(estimate, parts);
  if (noise) {
    // The noise from run to run includes that of the launches, unless these were unusually noisy.
    const VariancePart usual{2 * std::pow(noise->deviation, 2), std::max(1.0, noise->runs - 1.0)};
    if (usual.variance > std::pow(evidence.difference.error, 2)) {
      evidence.difference = stats::with_variance(estimate, {&usual, 1});
    }
  }
  return evidence;
}

Evidence from_numbers(const Reading& base, const Reading& head) {
  auto evidence = levels_of({base}, {head});
  const auto [estimate, variance] = difference_of(evidence, base, head);
  const VariancePart samples{variance, kGiven};
  evidence.difference = stats::with_variance(estimate, {&samples, 1});
  return evidence;
}

}  // namespace

Launches::Launches(const Result& base_result, const Result& head_result, bool in_turns)
    : noise(base_result.noise) {
  if (base_result.exact && head_result.exact) {
    basis = Basis::exact;
    base = {summary_of_number(base_result.value)};
    head = {summary_of_number(head_result.value)};
    return;
  }
  if (in_turns) pairs = pairs_of(base_result, head_result);
  const auto units = compare::by_process(pairs);
  processes = static_cast<int>(units.size());
  const auto offsets = offsets_of_processes(pairs);
  by_process = offsets.chance < kProcessesAlpha || has_varying_kernels(base_result) ||
               has_varying_kernels(head_result);
  const bool pooled = !by_process && processes >= kFewestProcesses;
  if (pooled) of_processes = offsets.in_mean;
  for (const auto& pair : pooled ? pairs : units) {
    base.push_back(pair.base);
    head.push_back(pair.head);
  }
  if (processes > 1) {
    basis = Basis::paired;
    if (has_gaps_without_control(head_result))
      least_error = kLeastGraphDeviation / std::sqrt(processes);
    return;
  }
  // The launches of one pair of processes say nothing of the noise between processes.
  if (processes == 0 ||
      pairs.size() < std::max(base_result.launches.size(), head_result.launches.size())) {
    base = summaries_of(base_result);
    head = summaries_of(head_result);
  }
  if (const double more = base_result.process_variance() + head_result.process_variance();
      more > 0) {
    of_processes = {more / std::pow(std::max(base_result.value, head_result.value), 2), kGiven};
  }
  if (noise) {
    basis = Basis::history;
  } else if (std::min(base.size(), head.size()) > 1) {
    basis = Basis::unpaired;
  } else {
    basis = Basis::threshold;
    base = {as_one_number(base_result.value, base)};
    head = {as_one_number(head_result.value, head)};
  }
}

double Evidence::as_share(double amount) const { return logarithmic ? std::expm1(amount) : amount; }

Evidence typical_difference(const Launches& launches) {
  const auto base = stats::readings_of(launches.base, &LaunchSummary::trimmed);
  const auto head = stats::readings_of(launches.head, &LaunchSummary::trimmed);
  if (launches.basis == Basis::paired) {
    auto evidence = from_pairs(base, head);
    add_variance(evidence.difference, launches.of_processes);
    evidence.difference.sample_error = launches.least_error;
    return evidence;
  }
  if (launches.basis == Basis::exact || launches.basis == Basis::threshold) {
    return from_numbers(base[0], head[0]);
  }
  return from_launches(base, head, launches);
}

std::optional<Evidence> mean_difference(const Launches& launches) {
  auto base = stats::readings_of(launches.base, &LaunchSummary::mean);
  auto head = stats::readings_of(launches.head, &LaunchSummary::mean);
  auto evidence = levels_of(base, head);
  if (launches.basis == Basis::exact || !evidence.logarithmic) return std::nullopt;
  if (launches.basis == Basis::threshold) return from_numbers(base[0], head[0]);
  // Slow calls make the samples' own variance large. It rests on many samples, so it is kept apart
  // from the spread of the few launches.
  const double of_samples = relative(evidence, stats::take_sample_variance(base), evidence.base) +
                            relative(evidence, stats::take_sample_variance(head), evidence.head);
  if (launches.basis == Basis::paired) {
    evidence.difference = stats::log_ratio_of_sums(base, head);
    add_variance(evidence.difference, launches.of_processes);
  } else {
    evidence = from_launches(base, head, launches);
  }
  evidence.difference.sample_error = std::max(std::sqrt(of_samples), launches.least_error);
  return evidence;
}

}  // namespace warpwatch::compare
