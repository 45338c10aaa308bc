#include "publish/dashboard/stale_series.hpp"

#include <algorithm>
#include <set>

#include "core/model/extent.hpp"
#include "publish/dashboard/json_parts.hpp"

namespace warpwatch::dashboard {
namespace {

/// How many of a host's last commits are searched for failures, besides each series' own last.
constexpr int kCommitsSearched = 10;
/// A series is overdue after this long, and after this many of its longest recent pauses.
constexpr std::chrono::days kLeastWait{7};
constexpr int kPauses = 3;

}  // namespace

void StaleSeriesFinder::add(const SeriesStatus& series_status) {
  auto& runs = suite_runs_[{series_status.host, series_status.key().id.suite}].runs;
  runs.resize(indexed_->history.stored.runs.size());
  for (const auto& point : series_status.series->points) runs[point.run] = true;
}

/// Gives the statuses their details, and returns the last failure of each case.
std::map<StaleSeriesFinder::Case, FailedCase> StaleSeriesFinder::read_latest(
    const store::RunSource& store) {
  std::set<std::pair<const Host*, std::size_t>> places;
  for (const auto& series_status : indexed_->statuses)
    places.emplace(series_status.host, series_status.last().position);
  for (const auto& [key, host] : indexed_->hosts) {
    auto position = host.runs.rbegin();
    for (int i = 0; i < kCommitsSearched && position != host.runs.rend(); ++i, ++position) {
      places.emplace(&host, position->first);
    }
  }
  std::map<Case, FailedCase> failed_cases;
  for (const auto& [host, position] : places) {
    for (const auto run : host->runs.at(position)) {
      for (const auto& result : store.detailed(indexed_->history.stored.runs[run])) {
        const auto key = series_of(indexed_->history.header(run).machine, result);
        if (result.status != Status::ok) {
          if (indexed_->shows(key))
            failed_cases[{host, key.id}] = {key, host, run, result.status, result.reason};
        } else if (const auto* found = indexed_->find(key); found && found->newest_run == run) {
          auto& series_status = indexed_->statuses[found - indexed_->statuses.data()];
          series_status.peak_share = result.peak_share;
          series_status.details = dump(details_json(result));
        }
      }
    }
  }
  return failed_cases;
}

/// Whether its suite has been run without it more often in a row than it lately was.
bool StaleSeriesFinder::left_out(const SeriesStatus& series_status) const {
  const auto& positions =
      suite_runs_.at({series_status.host, series_status.key().id.suite}).positions;
  const auto after = [&](const history::SeriesPoint& point) {
    return std::ranges::upper_bound(positions, point.position);
  };
  std::ptrdiff_t usual = 1;
  for (std::size_t i = 1; i < series_status.recent.size(); ++i) {
    usual = std::max(usual, after(series_status.recent[i]) - after(series_status.recent[i - 1]));
  }
  return positions.end() - after(series_status.last()) >= usual;
}

/// Ages count from the newest whole run, so that a site does not depend on when it is made.
bool StaleSeriesFinder::overdue(const SeriesStatus& series_status) const {
  const auto& positions = indexed_->history.commit_order.commits;
  const auto between = [&](std::size_t from, std::size_t to) {
    const auto& first = positions[from].date;
    const auto& second = positions[to].date;
    return first && second ? *second - *first : Date::duration();
  };
  Date::duration timeout = kLeastWait;
  for (std::size_t i = 1; i < series_status.recent.size(); ++i) {
    timeout = std::max(timeout, kPauses * between(series_status.recent[i - 1].position,
                                                  series_status.recent[i].position));
  }
  return between(series_status.last().position, newest_) > timeout;
}

void StaleSeriesFinder::settle(const store::RunSource& store) {
  for (auto& [suite, suite_runs] : suite_runs_) {
    for (const auto& [position, runs] : suite.first->runs) {
      const auto whole = [&, &has = suite_runs.runs](std::size_t run) {
        return has[run] && extent_of(indexed_->history.header(run)) == Extent::whole;
      };
      if (std::ranges::any_of(runs, whole)) suite_runs.positions.push_back(position);
    }
    if (!suite_runs.positions.empty()) newest_ = std::max(newest_, suite_runs.positions.back());
  }

  auto failed_cases = read_latest(store);
  // A failure is over once the case has passed again, or its suite was run without it.
  for (const auto& series_status : indexed_->statuses) {
    const auto found = failed_cases.find({series_status.host, series_status.key().id});
    if (found == failed_cases.end()) continue;
    const std::pair when(indexed_->position_of(found->second.run), found->second.run);
    const auto later = [&](const store::Point& point) {
      return std::pair(indexed_->history.commit_order.position_of[point.run],
                       std::size_t{point.run}) > std::pair(std::optional(when.first), when.second);
    };
    if (std::ranges::any_of(series_status.series->points, later)) failed_cases.erase(found);
  }
  std::erase_if(failed_cases, [&](const auto& entry) {
    const auto suite_runs = suite_runs_.find({entry.first.first, entry.first.second.suite});
    return suite_runs != suite_runs_.end() && !suite_runs->second.positions.empty() &&
           suite_runs->second.positions.back() > indexed_->position_of(entry.second.run);
  });

  for (auto& series_status : indexed_->statuses) {
    const auto found = failed_cases.find({series_status.host, series_status.key().id});
    if (found != failed_cases.end() && found->second.run != series_status.last().run) {
      auto& failed_case = found->second;
      series_status.state = failed_case.status == Status::failed ? State::failed : State::skipped;
      if (failed_case.before == nullptr) failed_case.before = &series_status;
    } else {
      series_status.dropped = left_out(series_status);
      if (series_status.dropped || overdue(series_status)) series_status.state = State::silent;
    }
  }
  for (auto& [which, failed_case] : failed_cases)
    indexed_->failed_cases.push_back(std::move(failed_case));
}

}  // namespace warpwatch::dashboard
