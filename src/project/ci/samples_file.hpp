#pragma once

#include <filesystem>
#include <span>

#include "core/model/run.hpp"

// As JSON, the samples of a large suite take most of a job's time and memory. They travel from one
// job to the next in a binary file instead, and arrive exactly as they were.
namespace warpwatch::ci {

/// If the runs have many samples, writes those to the file, leaves each launch only its trimmed
/// mean, and tags the runs.
void move_samples_to(const std::filesystem::path& file, std::span<Run> runs);

/// Puts them back into runs that have that tag. Throws if they would take more than `room` bytes,
/// and takes what they do take from it.
void take_samples_from(const std::filesystem::path& file, std::span<Run> runs,
                       std::uintmax_t& room);

}  // namespace warpwatch::ci
