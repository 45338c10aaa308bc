#pragma once

#include <cuda.h>

#include "gpu/device/device.hpp"

namespace warpwatch::gpu {

/// Attaches to CUPTI, or throws why it cannot. Only modules that are loaded while it is attached
/// get their code's hash.
Tracer& attach_cupti(CUdevice device, Claim claim);
/// Lets another client subscribe.
void detach_cupti();

/// Set while we read our own events, which Tracer::timings leaves out.
inline thread_local bool reading_own_events = false;

}  // namespace warpwatch::gpu
