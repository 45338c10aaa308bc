#pragma once

#include "analysis/history/commit_order.hpp"

// The history part finds the commits at which stored series changed, takes baselines from the
// store, and applies acks. A History puts the stored runs in a branch's order, an OrderedSeries is
// one of its series, `scan` (findings.hpp) finds their changes, and report.hpp renders those.
namespace warpwatch::history {

/// A store's contents along one branch.
struct History {
  store::Snapshot stored;
  CommitOrder commit_order;

  [[nodiscard]] const Run& header(std::size_t run) const { return stored.runs[run].header; }
  /// The last of a series' runs at its last commit; nothing if it has none on the branch.
  [[nodiscard]] std::optional<std::size_t> newest_run(const store::Series& series) const;
};

/// Orders the runs, and drops the values of those with unusual arguments.
History history_of(store::Snapshot stored, const std::optional<git::Repository>& git,
                   const Scope& scope);

/// Drops the values that a suite gave with other arguments than its usual ones, and notes how many
/// runs that was. The usual arguments are those of `like` if the suite was ever run with them, else
/// none if it was ever run with none, else the most frequent. Other arguments stay if they have
/// taken over at many commits, and are then a change of method.
void keep_usual_arguments(History& history, const Run& like = {});

}  // namespace warpwatch::history
