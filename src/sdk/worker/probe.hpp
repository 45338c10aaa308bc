#pragma once

#include "sdk/worker/checker.hpp"
#include "sdk/worker/memory_use.hpp"

namespace warpwatch::worker {

/// What a body does, as far as that decides how it can be timed.
struct ProbeResult {
  double call_seconds = 0;    ///< Roughly, until the device is idle.
  double stream_seconds = 0;  ///< The same without the host's part, where that is known.
  double gate_seconds = 0;    ///< A gate's time limit that leaves it room to queue its work.
  double busy_seconds = 0;    ///< Its kernels' and copies' time, added up. 0 without CUPTI.
  MemoryUse memory;
  std::string why_no_gate;     ///< Empty if all its work waits behind a gate.
  bool leaves_stream = false;  ///< Events on the call's stream would miss some of its work.
  gpu::Launches seen;          ///< What CUDA was handed in the call on `watched_call`.
  Call watched_call{};
  gpu::KernelSummary traced;  ///< Of the calls behind the gate.

  [[nodiscard]] bool has_several_launches() const {
    return traced.kernels.size() > 1 || (!traced.kernels.empty() && traced.kernels[0].count >= 2);
  }
};

/// Prepares the copies, makes the first calls, which may compile or load kernels, and checks the
/// result. Throws if that is wrong, or if CUDA refuses a launch.
ProbeResult probe_operands(gpu::Device& device, const Workload& workload, Operands& operands,
                           Checker& checker);

/// Tries the body behind a gate. Throws if it launches nothing.
void probe_gate(gpu::Device& device, const Workload& workload, const Operands& operands,
                ProbeResult& probed);

}  // namespace warpwatch::worker
