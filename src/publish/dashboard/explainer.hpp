#pragma once

#include "publish/dashboard/json_parts.hpp"

namespace warpwatch::dashboard {

/// Sets the results on either side of a finding's changes against each other.
class Explainer {
 public:
  Explainer(const HistoryIndex& indexed, const store::RunSource& store)
      : indexed_(&indexed), store_(&store) {}

  /// "why", "samples" and "profile", as far as the results hold them.
  Object explain(const history::Change& change);

 private:
  /// Null if it is only a value.
  const Result* result_at(const SeriesStatus& series_status, const history::OrderedSeries& ordered,
                          std::size_t point);

  const HistoryIndex* indexed_;
  const store::RunSource* store_;
  std::map<std::size_t, std::map<SeriesKey, Result>> runs_;
};

}  // namespace warpwatch::dashboard
