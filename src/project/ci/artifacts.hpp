#pragma once

#include <filesystem>

#include "core/model/error.hpp"
#include "measure/shards/shard.hpp"

// The folder that `ci measure` leaves for `ci post`: a run file for each shard, and beside a large
// one its samples (samples_file.hpp).
namespace warpwatch::ci {

using shards::Shard;

/// `runs` are base's and head's, or the one to record.
void write_artifact(const std::filesystem::path& folder, Shard shard, std::vector<Run> runs);
void write_failure_artifact(const std::filesystem::path& folder, Shard shard,
                            const std::string& commit, const std::string& message);

struct Received {
  std::vector<std::vector<Run>> sides;  ///< For each side, the shards that measured something.
  std::vector<Warning> gaps;            ///< The shards that are missing or failed.
};

/// The results are not those of the commit that was expected.
struct OtherCommit : Error {
  using Error::Error;
};

/// The measured code may have written these files, so they have a limit on their size, and lose
/// any acks. Throws if no shard has results.
Received receive(const std::filesystem::path& folder, std::size_t sides, const std::string& commit);

}  // namespace warpwatch::ci
