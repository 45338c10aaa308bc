#include "publish/dashboard/history_index.hpp"

#include <algorithm>

#include "publish/dashboard/fingerprint.hpp"
#include "publish/dashboard/json_parts.hpp"
#include "publish/dashboard/stale_series.hpp"

namespace warpwatch::dashboard {
namespace {

constexpr std::size_t kRecentPoints = 10;
/// A regression is over when less than this share of it is left.
constexpr double kRemnant = 0.25;

std::string id_of(const SeriesKey& key) {
  return fingerprint(
      dump(Object::array({key.id.suite, key.id.name, key.id.params, key.metric, key.unit,
                          key.machine, key.gpu, key.timer.word(), key.cache.word()})));
}

}  // namespace

const store::Point* SeriesStatus::point_in(std::size_t run) const {
  const auto point = std::ranges::lower_bound(series->points, run, {}, &store::Point::run);
  return point != series->points.end() && point->run == run ? &*point : nullptr;
}

bool SeriesStatus::undid(const history::LevelShift& shift) const {
  // Values after a change of method are on another scale, which this undoes.
  const auto rescaled = [&](const history::Change* later) {
    double value = later->after;
    for (const auto* method : method_changes) {
      const bool between = method->point > shift.point && method->point < later->point;
      if (between && method->after != 0) value *= method->before / method->after;
    }
    return value;
  };
  return std::ranges::any_of(changes, [&](const history::Change* later) {
    return later != &shift && later->since >= shift.position &&
           (rescaled(later) - shift.before) / (shift.after - shift.before) < kRemnant;
  });
}

bool SeriesStatus::is_open_regression(const history::Change& change) const {
  return change.verdict == Verdict::regressed && change.acknowledged.empty() && !dropped &&
         !undid(change);
}

std::vector<std::size_t> SeriesStatus::steps() const {
  std::vector<std::size_t> positions(changes.size());
  std::ranges::transform(changes, positions.begin(), &history::Change::position);
  return positions;
}

HistoryIndex::HistoryIndex(history::History all, history::Findings found, Thresholds least,
                           Wanted filter, const store::RunSource& store)
    : history(std::move(all)),
      findings(std::move(found)),
      thresholds(std::move(least)),
      wanted(std::move(filter)) {
  for (std::size_t run = 0; run < history.stored.runs.size(); ++run) {
    const auto position = history.commit_order.position_of[run];
    if (!position) continue;
    const auto& [number, header] = history.stored.runs[run];
    const auto key = series_of(header.machine, {});
    hosts.try_emplace({key.machine, key.gpu}, Host{number, key.machine, key.gpu})
        .first->second.runs[*position]
        .push_back(run);
    if (commit_ids.emplace(*position, number).second)
      positions_by_id[std::to_string(number)] = *position;
  }
  add_statuses(store);
  add_changes();
  label_hosts();
}

void HistoryIndex::add_statuses(const store::RunSource& store) {
  StaleSeriesFinder stale_series(*this);
  for (const auto& series : history.stored.series) {
    status_of_.push_back(statuses.size());
    const history::OrderedSeries ordered(history, series);
    if (ordered.points.empty()) continue;
    suites.insert(series.key.id.suite);
    const auto recent =
        std::span(ordered.points).last(std::min(kRecentPoints, ordered.points.size()));
    stale_series.add(
        statuses.emplace_back(SeriesStatus{&series,
                                           id_of(series.key),
                                           &hosts.at({series.key.machine, series.key.gpu}),
                                           {recent.begin(), recent.end()},
                                           ordered.values.back(),
                                           outline_of(ordered.values)}));
    statuses.back().newest_run = *history.newest_run(series);
  }
  for (const auto& one : statuses) {
    for (const auto& key : one.series->keys()) statuses_by_id[id_of(key)] = &one;
    hosts.at({one.key().machine, one.key().gpu}).statuses.push_back(&one);
  }
  stale_series.settle(store);
}

void HistoryIndex::add_changes() {
  for (const auto& finding : findings.findings) {
    for (const auto& change : finding.changes) {
      statuses[status_of_[change.series]].changes.push_back(&change);
    }
  }
  for (const auto& group : findings.method_changes) {
    for (const auto& change : group.changes) {
      statuses[status_of_[change.series]].method_changes.push_back(&change);
    }
  }
  for (const auto& drift : findings.drifts) {
    statuses[status_of_[drift.series]].drifts.push_back(&drift);
  }
}

/// Drops the hosts that have nothing to show, first.
void HistoryIndex::label_hosts() {
  std::set<const Host*> failing;
  for (const auto& failed_case : failed_cases) failing.insert(failed_case.host);
  std::erase_if(hosts, [&](const auto& host) {
    return host.second.statuses.empty() && !failing.contains(&host.second);
  });
  std::map<std::string, int> namesakes;
  for (const auto& [key, host] : hosts) ++namesakes[host.name];
  for (auto& [key, host] : hosts) {
    host.label = host.name.empty() ? host.gpu : host.name;
    if (host.label.empty()) host.label = "unnamed machine";
    if (!host.name.empty() && !host.gpu.empty() && namesakes[host.name] > 1) {
      host.label += fmt::format(" ({})", host.gpu);
    }
  }
}

const SeriesStatus* HistoryIndex::find(const SeriesKey& key) const {
  const auto found = statuses_by_id.find(id_of(key));
  return found == statuses_by_id.end() ? nullptr : found->second;
}

const SeriesStatus& HistoryIndex::series_status(const history::LevelShift& shift) const {
  return statuses[status_of_[shift.series]];
}

std::size_t HistoryIndex::position_of(std::size_t run) const {
  return history.commit_order.position_of[run].value_or(0);
}

}  // namespace warpwatch::dashboard
