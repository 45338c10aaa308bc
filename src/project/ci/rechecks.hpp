#pragma once

#include "project/ci/steps.hpp"

// A change in the machine's speed can hide a commit's. If a slowdown lands as a slow week ends, the
// history shows one step, at the start of the week, and measuring across that refutes it. The same
// goes for one that lands as a fast week begins. Both leave a level that never comes back, so the
// commits on either side of such a step are measured in turns too.
namespace warpwatch::ci {

/// The ranges that are to be measured next, as open steps with no path or branch. There are none
/// for a machine that has not measured its last ones yet.
std::vector<Step> rechecks_due(const history::History& history, const history::Findings& findings,
                               const std::vector<Step>& steps, const Thresholds& thresholds);

}  // namespace warpwatch::ci
