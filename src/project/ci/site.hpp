#pragma once

#include "analysis/history/findings.hpp"
#include "project/ci/branch_index.hpp"

namespace warpwatch::ci {

/// Writes the dashboard of a history that was read through `index`. Of the runs' details, it
/// fetches only what the pages show.
void write_site(history::History history, history::Findings findings, const Thresholds& thresholds,
                BranchIndex& index, const Clone& clone, const std::filesystem::path& folder);

}  // namespace warpwatch::ci
