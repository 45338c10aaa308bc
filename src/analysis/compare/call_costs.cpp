#include "analysis/compare/call_costs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/diagnosis/call_costs.hpp"
#include "core/model/metrics.hpp"

namespace warpwatch::compare {
namespace {

/// Times the threshold, for the upper end of a quiet row's interval.
constexpr double kMostUnboundedThresholds = 3;

/// The match of each case's `time`, where both sides have one.
std::map<CaseId, const Match*> times_of(const std::vector<Match>& matches) {
  std::map<CaseId, const Match*> times;
  for (const auto& match : matches) {
    const auto& [base, head] = match;
    if (is_ok(base) && is_ok(head) && head->metric == "time") times[head->id] = &match;
  }
  return times;
}

}  // namespace

std::vector<double> least_changes(const std::vector<Match>& matches) {
  const auto times = times_of(matches);
  std::vector<double> least(matches.size());
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto& [base, head] = matches[i];
    if (!is_ok(base) || !is_ok(head) || head->unit != "s" || base->value <= 0) continue;
    const auto found = times.find(head->id);
    const auto* time = found != times.end() ? found->second->head : nullptr;
    // Other tools have a wall_time too.
    const bool is_ungated = time != nullptr && time->gated == false;
    if (head->metric != kHostTime && !(head->metric == kWallTime && is_ungated)) continue;
    least[i] = least_host_change({time != nullptr ? time->value : 0, base->value});
  }
  return least;
}

void explain_costs(const std::vector<Match>& matches, std::span<Row> rows) {
  const auto times = times_of(matches);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    auto& row = rows[i];
    const bool changed = is_change(row.verdict);
    if (!changed || !is_beside_time(row.metric)) continue;
    const auto& [base, head] = matches[i];
    const auto time = is_ok(base) && is_ok(head) ? times.find(head->id) : times.end();
    if (time == times.end()) continue;
    row.why.diagnosis =
        diagnosis::diagnose_cost({*base, *time->second->base}, {*head, *time->second->head});
  }
}

void drop_mean_times(std::vector<Match>& matches) {
  // A user's metric of that name has no cache mode.
  const auto is_mean = [](const Result* result) {
    return result != nullptr && result->metric == kMeanTime && result->cache.known();
  };
  std::erase_if(matches, [&](const Match& m) { return is_mean(m.base) || is_mean(m.head); });
}

void mark_quiet_rows(std::span<Row> rows) {
  std::set<CaseId> timed;
  for (const auto& row : rows) {
    if (row.metric == "time") timed.insert(row.id);
  }
  for (auto& row : rows) {
    if (!is_beside_time(row.metric) || !timed.contains(row.id)) continue;
    const bool changed = is_change(row.verdict);
    const bool may_have_grown =
        row.change > row.threshold &&
        (row.change > kBlindHostThreshold || (row.interval && row.interval->low > 0));
    row.quiet = !changed && !may_have_grown && !row.suspect && row.gap != Gap::other_unit;
    if (row.quiet && row.basis == Basis::none) row.gap = Gap::none;
  }
}

bool is_bounded_enough(const Row& row) {
  return row.quiet && row.interval && std::abs(row.change.value_or(0)) <= row.threshold &&
         row.interval->high <= kMostUnboundedThresholds * row.threshold;
}

}  // namespace warpwatch::compare
