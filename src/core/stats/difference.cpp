#include "core/stats/difference.hpp"

#include <algorithm>
#include <boost/math/distributions/fisher_f.hpp>
#include <cmath>
#include <map>
#include <utility>

namespace warpwatch::stats {
namespace {

/// For normal data, the standard deviation is this many median absolute deviations.
constexpr double kMadToDeviation = 1.4826;
/// The deviation of a few values is itself uncertain, so only a value this far out is an outlier.
constexpr double kOutlierDeviations = 6;
/// A pair within 1.5% of the others does little harm, however closely they agree.
constexpr double kNearestOutlier = 0.015;
/// With this many degrees of freedom, Student's t is as good as normal.
constexpr double kMostFreedom = 1000;

/// Remembers its answers, since a suite asks for the same few thousands of times.
double two_sided_quantile(double alpha, double freedom) {
  thread_local std::map<std::pair<double, double>, double> quantiles;
  const auto [known, fresh] = quantiles.try_emplace({alpha, freedom});
  if (fresh) known->second = -t_quantile(alpha / 2, freedom);
  return known->second;
}

std::vector<double> each(std::span<const Reading> readings, double Reading::* member) {
  std::vector<double> values;
  values.reserve(readings.size());
  for (const auto& reading : readings) values.push_back(reading.*member);
  return values;
}

/// Pulls in the pairs that lie far from all the others, as when another program took the GPU, and
/// counts them. More than about one in eight on a side are the case's own behaviour. Then all stay,
/// since pulling in only the other side's would bias the mean.
int pull_in_outliers(std::vector<Reading>& pairs) {
  const double typical = median(each(pairs, &Reading::variance));
  const auto usual = usual_range(each(pairs, &Reading::centre), std::sqrt(typical));
  const double middle = usual.middle;
  const double reach = std::max(usual.reach, kNearestOutlier);
  const auto count_beyond = [&](double sign) {
    return std::ranges::count_if(
        pairs, [&](const Reading& pair) { return sign * (pair.centre - middle) > reach; });
  };
  const auto below = count_beyond(-1);
  const auto above = count_beyond(1);
  if (std::max(below, above) > (std::ssize(pairs) + 2) / 8) return 0;
  for (auto& pair : pairs) {
    const double distance = pair.centre - middle;
    if (std::abs(distance) > reach) pair = {middle + std::copysign(reach, distance), typical};
  }
  return static_cast<int>(below + above);
}

}  // namespace

Reading reading_of(std::vector<double> samples, double step) {
  if (!std::ranges::is_sorted(samples)) std::ranges::sort(samples);
  if (samples.size() > 1 && samples.front() == samples.back()) {
    return {samples.front(), step * step / 12};
  }
  return {trimmed_mean(samples), trimmed_mean_variance(std::move(samples))};
}

LaunchSummary summarize_launch(std::vector<double> samples, double step) {
  std::ranges::sort(samples);
  const auto count = samples.size();
  const auto trimmed = reading_of(samples, step);
  if (samples.front() == samples.back()) return {trimmed, trimmed, {}, {samples[0]}};
  LaunchSummary summary{trimmed, {mean(samples), variance(samples) / static_cast<double>(count)}};
  // A quantile's rank has a binomial error, so the samples that far to each side show its own.
  const auto rank = count / 4;
  const auto reach =
      static_cast<std::size_t>(std::lround(std::sqrt(3.0 * static_cast<double>(count)) / 4));
  const double span = samples[rank + reach] - samples[rank - std::min(rank, reach)];
  summary.low = {samples[rank], span * span / 4};
  const double level = summary.trimmed.centre;
  if (level <= 0) return summary;
  const double lowest = samples[count / 10];
  const double highest = samples[count - 1 - count / 10];
  for (double& x : samples) x = (x - std::clamp(x, lowest, highest)) / level;
  summary.excess = {summary.mean.centre / level - 1,
                    variance(samples) / static_cast<double>(count)};
  return summary;
}

std::vector<Reading> readings_of(std::span<const LaunchSummary> launches,
                                 Reading LaunchSummary::* member) {
  std::vector<Reading> readings;
  readings.reserve(launches.size());
  for (const auto& launch : launches) readings.push_back(launch.*member);
  return readings;
}

Interval Difference::interval(double alpha) const {
  double half = two_sided_quantile(alpha, freedom) * error;
  if (sample_error > 0) {
    half = std::max(half, two_sided_quantile(alpha, kMostFreedom) * sample_error);
  }
  return {estimate - half, estimate + half};
}

bool Difference::excludes_zero(double alpha) const {
  const auto [low, high] = interval(alpha);
  return low > 0 || high < 0;
}

UsualRange usual_range(std::vector<double> values, double least_deviation) {
  const double middle = median(values);
  for (double& x : values) x = std::abs(x - middle);
  const double deviation = std::max(kMadToDeviation * median(std::move(values)), least_deviation);
  return {middle, kOutlierDeviations * deviation};
}

Difference paired_difference(std::span<const Reading> differences) {
  std::vector pairs(differences.begin(), differences.end());
  const int outliers = pull_in_outliers(pairs);
  const auto [variance, freedom] = variance_of_mean(pairs);
  // A pair that was pulled in says nothing of the spread.
  return {mean_centre(pairs), std::sqrt(variance), freedom - outliers, outliers};
}

Offsets offsets_of(std::span<const std::vector<double>> groups) {
  std::vector<double> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  const double middle = mean(all);
  double between = 0;
  double within = 0;
  double squared_sizes = 0;
  for (const auto& group : groups) {
    const double own = mean(group);
    between += static_cast<double>(group.size()) * std::pow(own - middle, 2);
    squared_sizes += std::pow(static_cast<double>(group.size()), 2);
    for (const double x : group) within += std::pow(x - own, 2);
  }
  const auto free_between = static_cast<double>(groups.size() - 1);
  const auto free_within = static_cast<double>(all.size() - groups.size());
  between /= free_between;
  within /= free_within;
  const double chance =
      std::isfinite(between / within)
          ? cdf(complement(boost::math::fisher_f(free_between, free_within), between / within))
          : (between > 0 ? 0 : 1);
  const auto count = static_cast<double>(all.size());
  const double usual_size = (count - squared_sizes / count) / free_between;
  const double of_one = std::max(0.0, between - within) / usual_size;
  return {chance, {of_one * squared_sizes / (count * count), free_between}};
}

LaunchSummary merged(std::span<const LaunchSummary> launches) {
  const auto one = [&](Reading LaunchSummary::* member) {
    auto readings = readings_of(launches, member);
    return Reading{mean_centre(readings), take_sample_variance(readings)};
  };
  return {one(&LaunchSummary::trimmed), one(&LaunchSummary::mean), one(&LaunchSummary::excess),
          one(&LaunchSummary::low)};
}

Difference log_ratio_of_sums(std::span<const Reading> base, std::span<const Reading> head) {
  const double before = mean_centre(base);
  const double after = mean_centre(head);
  std::vector<Reading> residuals(base.size());
  for (std::size_t i = 0; i < base.size(); ++i) {
    residuals[i].centre = head[i].centre / after - base[i].centre / before;
  }
  const auto [variance, freedom] = variance_of_mean(residuals);
  return {std::log(after / before), std::sqrt(variance), freedom};
}

Difference unpaired_difference(std::vector<Reading> base, std::vector<Reading> head) {
  const double of_samples = take_sample_variance(base) + take_sample_variance(head);
  std::vector<VariancePart> parts;
  for (const auto* side : {&base, &head}) {
    if (side->size() > 1) parts.push_back(variance_of_mean(*side));
  }
  auto difference = with_variance(mean_centre(head) - mean_centre(base), parts);
  difference.sample_error = std::sqrt(of_samples);
  return difference;
}

double take_sample_variance(std::span<Reading> readings) {
  double sum = 0;
  for (auto& reading : readings) sum += std::exchange(reading.variance, 0);
  return sum / std::pow(static_cast<double>(readings.size()), 2);
}

double mean_centre(std::span<const Reading> readings) {
  return mean(each(readings, &Reading::centre));
}

VariancePart variance_of_mean(std::span<const Reading> readings) {
  // A few launches can agree by luck more closely than their own samples allow.
  const double spread = std::max(variance(each(readings, &Reading::centre)),
                                 mean(each(readings, &Reading::variance)));
  const auto count = static_cast<double>(readings.size());
  return {spread / count, count - 1};
}

Difference with_variance(double estimate, std::span<const VariancePart> parts) {
  double sum = 0;
  double weighted_squares = 0;
  for (const auto& [variance, freedom] : parts) {
    sum += variance;
    weighted_squares += variance * variance / freedom;
  }
  const double freedom =
      sum * sum < weighted_squares * kMostFreedom ? sum * sum / weighted_squares : kMostFreedom;
  return {estimate, std::sqrt(sum), std::max(1.0, std::floor(freedom + 1e-9))};
}

}  // namespace warpwatch::stats
