#pragma once

#include <span>

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/matching.hpp"

// The rules for the metrics that a GPU case has beside its `time` (core/model/metrics.hpp).
namespace warpwatch::compare {

/// For each match, the smallest change that counts whatever threshold the user chose. It is 0
/// except for a time on the host, which must change by enough for a caller to feel it.
std::vector<double> least_changes(const std::vector<Match>& matches);

/// Gives each of those rows that changed its likely cause. `rows` are those of `matches`.
void explain_costs(const std::vector<Match>& matches, std::span<Row> rows);

/// A comparison judges the mean from the samples of `time`, so it needs no `mean_time`.
void drop_mean_times(std::vector<Match>& matches);

/// Sets Row::quiet. A case that is not judged is reported, and accepted, by its `time` alone.
void mark_quiet_rows(std::span<Row> rows);

/// Whether more launches are wasted on this inconclusive row: it is quiet, and rules out any large
/// change. The host is too noisy to bound each small one.
bool is_bounded_enough(const Row& row);

}  // namespace warpwatch::compare
