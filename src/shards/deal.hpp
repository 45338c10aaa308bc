#pragma once

#include "conductor/run_command.hpp"
#include "shards/shard.hpp"

namespace warpwatch::shards {

/// Deals the cases out in turn, and narrows the settings to this shard's; nothing if it gets none.
/// Rival implementations stay together, since they are ranked in turns. With a `base`, each shard
/// that gets any cases gets some that both sides have, since it could not compare otherwise.
std::optional<conductor::Settings> deal(Shard shard, conductor::Settings settings,
                                        const conductor::RunCommand::MakeSuites& head,
                                        const conductor::RunCommand::MakeSuites& base = {});

}  // namespace warpwatch::shards
