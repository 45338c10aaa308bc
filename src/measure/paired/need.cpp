#include "measure/paired/need.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/compare/call_costs.hpp"
#include "core/model/metrics.hpp"
#include "core/model/warning_kinds.hpp"

namespace warpwatch::paired {
namespace {

/// Four pairs of a kernel with two speeds mislead in 15% of suites, and eight in 2%.
constexpr int kPairsForSmallChange = 8;
/// Where the work is known to differ, a small change needs so many processes. Without a known
/// cause it needs one for each of those pairs.
constexpr int kProcessesForExplainedChange = 4;
/// Few launches of the same code differ by this share.
constexpr double kLikelyChange = 0.025;

/// Forks share an offset in the host's speed, of 2% or so, which their spread does not show.
bool may_be_offset_of_parents(const compare::Row& row) {
  return row.metric == kHostTime && is_change(row.verdict) &&
         std::abs(row.change.value_or(1)) <= compare::kBlindHostThreshold;
}

/// What it takes to believe a change like the row's.
struct Proof {
  int pairs;
  int processes;
};

Proof proof_of_change(const compare::Row& row) {
  const bool large =
      std::abs(row.change.value_or(1)) > compare::kBlindThreshold && !may_be_offset_of_parents(row);
  if (large && !has_warning(row.warnings, warn::kOutliers))
    return {kLooks[0], compare::kFewestProcesses};
  // A kernel may have two speeds, by where its buffers fall. A few pairs can then all lean one way
  // by chance, and agree closely enough for any t test.
  const bool explained =
      row.work != Likeness::same && row.work != Likeness::unknown && row.metric == "time";
  return {kPairsForSmallChange, explained ? kProcessesForExplainedChange : kPairsForSmallChange};
}

}  // namespace

bool needs_second_parents(const compare::Row& row) {
  return may_be_offset_of_parents(row) && row.processes >= kPairsForSmallChange / 2;
}

Need need_of(const compare::Row& row) {
  if (row.basis == Basis::none || row.basis == Basis::exact || row.basis == Basis::work) {
    return Need::nothing;
  }
  const auto more = row.by_process ? Need::process : Need::pair;
  const auto proof = proof_of_change(row);
  // More than a process's share of those pairs would be over by the time the processes are.
  const bool has_share = row.launches * proof.processes >= proof.pairs * row.processes;
  if (row.processes < compare::kFewestProcesses) {
    const bool is_far = row.metric == "time" && std::abs(row.change.value_or(0)) > kLikelyChange;
    return (is_far || is_suspect(row)) && has_share ? Need::spread : more;
  }
  if (row.verdict == Verdict::inconclusive && !compare::is_bounded_enough(row)) return more;
  if (is_change(row.verdict)) {
    if (row.processes < proof.processes) return has_share ? Need::spread : more;
    if (row.launches < proof.pairs) return more;
  }
  return std::ranges::count(kLooks, row.launches) > 0 ? Need::nothing : Need::pair;
}

bool is_likely_unchanged(const compare::Row& row) {
  return (row.work == Likeness::same || row.quiet) && row.processes >= compare::kFewestProcesses &&
         row.launches >= kLooks[0] && !row.suspect &&
         std::abs(row.change.value_or(1)) <= row.threshold;
}

bool is_suspect(const compare::Row& row) { return row.suspect || is_change(row.verdict); }

}  // namespace warpwatch::paired
