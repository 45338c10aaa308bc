#include "core/model/run.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_set>

#include "core/model/metrics.hpp"

namespace warpwatch {
namespace {

// Standard deviations between processes, as shares.
constexpr double kGapDeviation = 0.09;
constexpr double kHostDeviation = 0.05;
constexpr double kErrorsIn95 = 1.96;

}  // namespace

std::vector<double> Launch::samples() const {
  std::vector<double> all;
  for (const auto& round : rounds) all.insert(all.end(), round.begin(), round.end());
  return all;
}

void Result::summarize() {
  std::vector<std::vector<double>> samples;
  samples.reserve(launches.size());
  for (const auto& launch : launches) samples.push_back(launch.samples());
  const auto estimate = stats::estimate(samples);
  value = estimate.value;
  interval = estimate.interval;
  if (const double more = interval ? process_variance() : 0; more > 0) {
    const double half = std::hypot(interval->half_width(), kErrorsIn95 * std::sqrt(more));
    interval = {value - half, value + half};
  }
  method.estimator = kEstimatorRevision;
}

double Result::process_variance() const {
  std::set<int> shared;
  std::size_t processes = 0;
  double gaps = 0;
  for (const auto& launch : launches) {
    processes += !launch.process || shared.insert(*launch.process).second ? 1 : 0;
    gaps += launch.gaps ? launch.gaps->seconds / static_cast<double>(launches.size()) : 0;
  }
  if (processes == launches.size()) return 0;
  const double deviation =
      is_beside_time(metric) && !exact ? kHostDeviation * value : kGapDeviation * gaps;
  return deviation * deviation / static_cast<double>(processes);
}

double Result::kernel_time() const {
  double sum = 0;
  for (const auto& kernel : kernels) sum += kernel.time;
  return sum;
}

std::size_t Run::count(Status status) const {
  return std::ranges::count(results, status, &Result::status);
}

std::optional<std::size_t> find_duplicate(const std::vector<Result>& results) {
  const auto hash = [](const Result* result) {
    const std::hash<std::string> text;
    auto sum = text(result->id.suite) * 31 + text(result->id.name);
    for (const auto& param : result->id.params) sum = sum * 31 + text(param.second);
    return sum * 31 + text(result->metric);
  };
  const auto same = [](const Result* a, const Result* b) {
    return a->id == b->id && a->metric == b->metric && a->timer == b->timer && a->cache == b->cache;
  };
  std::unordered_set<const Result*, decltype(hash), decltype(same)> seen(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!seen.insert(&results[i]).second) return i;
  }
  return std::nullopt;
}

SeriesKey series_of(const Machine& machine, const Result& result) {
  return {
      result.id,    result.metric, result.unit, machine.name, machine.gpu ? machine.gpu->name : "",
      result.timer, result.cache};
}

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace warpwatch
