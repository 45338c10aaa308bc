#pragma once

#include <memory>
#include <warpwatch/benchmark.hpp>

#include "gpu/device/device.hpp"
#include "measure/protocol/messages.hpp"
#include "sdk/worker/shared_operands.hpp"

// The engine inside a benchmark's process. A benchmark declares a Workload through State, a Sampler
// times it, and server.hpp answers the conductor's requests with the samples.
//
// A GPU sampler chooses its method once, as the case opens, from trial calls (probe.hpp):
//
// 1. The timer is CUPTI, or gated events if another profiler holds that. Events see one stream, so
//    a body that leaves work on another is timed by the host's clock instead of them.
// 2. Calls are gated (gpu/device/device.hpp), unless the body waits for the GPU.
// 3. The cache is made cold by rotation (rotation.hpp) if every pointer that the body was seen to
//    pass is one that rotates or that the call allocated, and a flush makes it no slower. Otherwise
//    it is flushed (dirty_share.hpp).
// 4. CUPTI's tracing slows some kernels. Where gated events read less, they are used.
//
// In a case that has a check, a Checker makes calls of its own before, among and after the rounds.
//
// The choice is reported, and the conductor imposes it on the case's later launches. The conductor
// also decides how many samples are taken (measure/conductor/case_measurement.cpp).
namespace warpwatch::worker {

/// One case, set up and checked, that gives rounds of samples. It owns the buffers.
class Sampler {
 public:
  virtual ~Sampler() = default;

  [[nodiscard]] virtual protocol::Opened opened() const = 0;
  virtual protocol::Round round(const protocol::TimeRound& request) = 0;
  /// Its kernels, memory and warnings. Throws WrongResult if a last check fails.
  virtual protocol::Closed close() = 0;
};

/// With `shared_operands`, it is one of several samplers that take turns on those operands.
std::unique_ptr<Sampler> host_sampler(Workload& workload, const detail::Build& build,
                                      SharedOperands* shared_operands = nullptr);

/// `asked` names a timer and a cache mode. Where the body rules one out, the nearest is used.
/// `compared` is as in protocol::Open.
std::unique_ptr<Sampler> gpu_sampler(gpu::Device& device, Workload& workload,
                                     const detail::Build& build, const protocol::Method& asked,
                                     SharedOperands* shared_operands = nullptr,
                                     bool compared = false);

}  // namespace warpwatch::worker
