#pragma once

#include "gpu/device/device.hpp"
#include "measure/protocol/channel.hpp"
#include "measure/protocol/messages.hpp"
#include "sdk/worker/registry.hpp"

// The engine inside a benchmark program. This file answers the conductor's requests, and a Sampler
// (sampler.hpp) times the calls of the open case.
namespace warpwatch::worker {

using FindDevice = std::function<std::shared_ptr<gpu::Device>(int index)>;

/// Answers a conductor until it hangs up, or until a failure may have spoilt the process.
void serve(protocol::Channel& channel, const std::string& suite, const Registry& registry,
           const FindDevice& find_device);

/// The whole life of a worker's process, whose conductor listens at `socket`. Throws if that
/// conductor cannot be served.
void work(const std::string& socket, const std::string& suite, const Registry& registry,
          const FindDevice& find_device);

/// Says that a script has reached the one case of `registry`, or its end if there is none, and
/// answers the conductor until it lets the script run on. Gives nothing if the process must leave.
using Reach = std::function<std::optional<protocol::Next>(Registry registry)>;

struct ScriptLaunch {
  std::optional<protocol::Next>
      first;  ///< Absent if the conductor hung up before the script began.
  Reach reach;
};

/// In place of `work`, for a script: it keeps control, and calls in at each of its cases.
ScriptLaunch connect_script(const std::string& socket, FindDevice find_device);

}  // namespace warpwatch::worker
