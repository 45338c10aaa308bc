#pragma once

#include "publish/dashboard/history_index.hpp"

namespace warpwatch::dashboard {

/// Finds out from the latest runs which series still report, which fail, and which went missing.
class StaleSeriesFinder {
 public:
  explicit StaleSeriesFinder(HistoryIndex& indexed) : indexed_(&indexed) {}

  void add(const SeriesStatus& series_status);
  /// Sets the index's failed cases, and each series' state and details.
  void settle(const store::RunSource& store);

 private:
  /// One suite on one host.
  struct SuiteRuns {
    std::vector<bool> runs;              ///< Whether each run has a value of it.
    std::vector<std::size_t> positions;  ///< Where it was run whole; rising.
  };
  using Case = std::pair<const Host*, CaseId>;

  [[nodiscard]] std::map<Case, FailedCase> read_latest(const store::RunSource& store);
  [[nodiscard]] bool left_out(const SeriesStatus& series_status) const;
  [[nodiscard]] bool overdue(const SeriesStatus& series_status) const;

  HistoryIndex* indexed_;
  std::map<std::pair<const Host*, std::string>, SuiteRuns> suite_runs_;
  std::size_t newest_ = 0;  ///< The last position at which any suite was run whole.
};

}  // namespace warpwatch::dashboard
