#pragma once

#include <span>
#include <vector>

#include "core/stats/estimate.hpp"

// Estimates of how much two sides differ, with the launch as the unit. docs/statistics.md gives the
// reasons.
namespace warpwatch::stats {

/// One launch's estimate of a value.
struct Reading {
  double centre = 0;
  double variance = 0;  ///< Of the centre, from the launch's own samples alone.
};

/// Gives the trimmed mean. `step` is the timer's: samples that all fell on one step still have its
/// rounding error.
Reading reading_of(std::vector<double> samples, double step);

/// The numbers to which one launch's samples are reduced.
struct LaunchSummary {
  Reading trimmed;
  Reading mean;
  Reading excess;  ///< The share by which the calls that trimming leaves out raise the mean.
  Reading low;     ///< The lower quartile, which slow spells hardly move.
};

LaunchSummary summarize_launch(std::vector<double> samples, double step);
std::vector<Reading> readings_of(std::span<const LaunchSummary> launches,
                                 Reading LaunchSummary::* member);

/// An estimate whose error follows Student's t.
struct Difference {
  double estimate = 0;
  double error = 0;  ///< The standard error.
  double freedom = 1;
  int outliers = 0;  ///< How many pairs were pulled in.
  /// The standard error that the samples alone give, if `error` leaves that out. It rests on many
  /// samples, so it is taken as known, and no interval is narrower than it allows.
  double sample_error = 0;

  /// The two-sided interval that misses the truth with probability `alpha`.
  [[nodiscard]] Interval interval(double alpha) const;
  [[nodiscard]] bool excludes_zero(double alpha) const;
};

/// The values further than `reach` from `middle` are outliers.
struct UsualRange {
  double middle = 0;
  double reach = 0;
};
/// `least_deviation` keeps a few values that agree by luck from making outliers of the others.
UsualRange usual_range(std::vector<double> values, double least_deviation);

/// The mean of two or more pairs' relative differences, each with its own variance.
Difference paired_difference(std::span<const Reading> differences);

/// The launches of one process, as if they were one.
LaunchSummary merged(std::span<const LaunchSummary> launches);

/// The logarithm of head's sum over base's, for two or more pairs. Unlike `paired_difference`, it
/// gives a slow launch its full weight. The error is the ratio estimator's (Cochran, 1977).
Difference log_ratio_of_sums(std::span<const Reading> base, std::span<const Reading> head);

/// The mean of head's centres less that of base's, with Welch's error.
Difference unpaired_difference(std::vector<Reading> base, std::vector<Reading> head);

/// Sets the readings' variances to zero, and gives the variance that they add to their mean.
double take_sample_variance(std::span<Reading> readings);

/// One independent part of an estimate's variance.
struct VariancePart {
  double variance = 0;
  double freedom = 1;  ///< Infinite if the variance is given, not estimated.
};

/// What a one-way analysis of variance says of groups' own offsets.
struct Offsets {
  double chance = 1;     ///< How often their means would lie as far apart without any (the F test).
  VariancePart in_mean;  ///< What they add to the variance of the mean of all the values.
};
/// It needs two groups, and one of them with two values.
Offsets offsets_of(std::span<const std::vector<double>> groups);

/// The mean of two or more launches' centres, and its variance.
double mean_centre(std::span<const Reading> readings);
VariancePart variance_of_mean(std::span<const Reading> readings);

/// Adds the parts up, with the degrees of freedom of Satterthwaite (1946).
Difference with_variance(double estimate, std::span<const VariancePart> parts);

}  // namespace warpwatch::stats
