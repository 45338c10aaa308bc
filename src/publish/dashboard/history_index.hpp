#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "publish/dashboard/dashboard.hpp"

namespace warpwatch::dashboard {

/// Whether a series still gets values.
enum class State { reporting, failed, skipped, silent };

struct SeriesStatus;

/// A machine with one GPU model.
struct Host {
  std::int64_t id = 0;  ///< The number of its first run, which later runs don't change.
  std::string name;
  std::string gpu;
  std::string label;  ///< Its name, with its GPU's if the name doesn't tell it from others.
  std::map<std::size_t, std::vector<std::size_t>> runs;  ///< By position.
  std::vector<const SeriesStatus*> statuses;             ///< In the order of first storing.
};

/// Where a series stands at the end of the branch.
struct SeriesStatus {
  const store::Series* series = nullptr;
  std::string id;  ///< Follows from its key alone, so that links to it last.
  const Host* host = nullptr;
  std::vector<history::SeriesPoint> recent;     ///< Its last few, and at least one.
  double value = 0;                             ///< At the last.
  std::vector<int> outline;                     ///< Of all its values.
  std::vector<const history::Change*> changes;  ///< The oldest first.
  std::vector<const history::LevelShift*> drifts;
  std::vector<const history::MethodChange*> method_changes;  ///< The oldest first.
  std::size_t newest_run = 0;                                ///< Of those at its last commit.
  State state = State::reporting;
  bool dropped = false;  ///< Not reporting, because its suite was run without it.
  std::optional<double> peak_share;
  std::string details;  ///< Of its last result, as JSON; empty if that is only a value.

  [[nodiscard]] const SeriesKey& key() const { return series->key; }
  [[nodiscard]] const history::SeriesPoint& last() const { return recent.back(); }
  /// Its value in a run; null if it has none there, or the history leaves that out.
  [[nodiscard]] const store::Point* point_in(std::size_t run) const;
  /// Whether a later change took back most of this shift.
  [[nodiscard]] bool undid(const history::LevelShift& shift) const;
  /// Whether it is a regression that nobody accepted and that still lasts.
  [[nodiscard]] bool is_open_regression(const history::Change& change) const;
  /// The positions at which its levels begin, after the first.
  [[nodiscard]] std::vector<std::size_t> steps() const;
};

/// A case that failed or was skipped when it was last tried.
struct FailedCase {
  SeriesKey key;
  const Host* host = nullptr;
  std::size_t run = 0;
  Status status = Status::failed;
  std::string reason;
  const SeriesStatus* before = nullptr;  ///< One of the case's series, if it ever passed.
};

/// A history, arranged for looking things up. Its parts point at each other, so it stays in place.
struct HistoryIndex {
  HistoryIndex(history::History all, history::Findings found, Thresholds least, Wanted filter,
               const store::RunSource& store);
  HistoryIndex(const HistoryIndex&) = delete;
  HistoryIndex& operator=(const HistoryIndex&) = delete;

  [[nodiscard]] const SeriesStatus* find(const SeriesKey& key) const;
  [[nodiscard]] const SeriesStatus& series_status(const history::LevelShift& shift) const;
  /// Only for a run on the branch.
  [[nodiscard]] std::size_t position_of(std::size_t run) const;
  [[nodiscard]] bool shows(const SeriesKey& key) const { return !wanted || wanted(key); }

  history::History history;
  history::Findings findings;
  Thresholds thresholds;
  Wanted wanted;

  std::map<std::size_t, std::int64_t>
      commit_ids;  ///< For each measured position, its first run's number.
  std::map<std::string, std::size_t, std::less<>> positions_by_id;
  std::map<std::pair<std::string, std::string>, Host> hosts;  ///< By name and GPU.
  std::vector<SeriesStatus> statuses;                         ///< In the order of first storing.
  std::map<std::string, const SeriesStatus*, std::less<>> statuses_by_id;
  std::set<std::string> suites;
  std::vector<FailedCase> failed_cases;

 private:
  void add_statuses(const store::RunSource& store);
  void add_changes();
  void label_hosts();

  std::vector<std::size_t> status_of_;  ///< For each of the snapshot's series on the branch.
};

}  // namespace warpwatch::dashboard

template <>
struct warpwatch::Names<warpwatch::dashboard::State> {
  static constexpr std::array list{"reporting", "failed", "skipped", "silent"};
};
