#pragma once

#include "publish/dashboard/json_parts.hpp"

// One function for each kind of document.
namespace warpwatch::dashboard {

/// What needs attention, cut to a size that loads at once.
Object overview_document(const HistoryIndex& indexed, const About& about,
                         const store::RunSource& store);
/// Every commit with a change, the newest first.
Object changes_document(const HistoryIndex& indexed);
/// All changes at one commit, each with its explanation.
Object change_document(const HistoryIndex& indexed, const history::CommitChanges& finding,
                       const store::RunSource& store);

Object index_document(const HistoryIndex& indexed);
Object commits_document(const HistoryIndex& indexed);
/// For each machine that measured a commit, the values of its series there, in the index's order.
Object values_document(const HistoryIndex& indexed, std::size_t position);
Object series_document(const HistoryIndex& indexed, const SeriesStatus& series_status);
Object rivals_document(const HistoryIndex& indexed);

/// Two commits that one host has measured.
struct Pairing {
  const Host* host = nullptr;
  std::size_t base = 0;
  std::size_t head = 0;
};

/// What `compare --format json` prints, with each case's series and, where it changed, samples.
Object comparison_document(const HistoryIndex& indexed, const Pairing& pairing,
                           const store::RunSource& store);
/// A static site can't hold a comparison of every two commits. These are the likeliest wanted.
std::vector<Pairing> likely_pairings(const HistoryIndex& indexed);

}  // namespace warpwatch::dashboard
