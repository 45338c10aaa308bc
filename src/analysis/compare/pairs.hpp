#pragma once

#include "analysis/compare/comparison.hpp"
#include "core/stats/difference.hpp"

// The launches that two results made in turns, and what they can stand for. One process may have
// made several, each on fresh memory.
namespace warpwatch::compare {

struct Pair {
  stats::LaunchSummary base;
  stats::LaunchSummary head;
  std::optional<int> process;
};

/// The launches that have a partner. Where both have gaps, those are scaled to one level of their
/// controls. Throws if a result has two launches in one pair.
std::vector<Pair> pairs_of(const Result& base, const Result& head);

/// One for each pair of processes.
std::vector<Pair> by_process(std::span<const Pair> pairs);

/// How the differences of whole pairs of processes vary, beyond those of the pairs within them.
stats::Offsets offsets_of_processes(std::span<const Pair> pairs);

/// Whether the result ran other kernels in one launch than in another, as an autotuner may.
bool has_varying_kernels(const Result& result);

Likeness likeness_of(const Result& base, const Result& head);

/// The resolution of the result's samples.
double timer_step(const Result& result);

}  // namespace warpwatch::compare
