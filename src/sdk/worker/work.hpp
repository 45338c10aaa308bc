#pragma once

#include "sdk/worker/memory_use.hpp"

// The hashes by which a comparison tells that two builds of a case ask the same of the GPU.
//
// They err on the side of a difference: most padding in a kernel's argument, or scratch space that
// holds old data, costs the case more launches and nothing else. What they cannot see, such as a
// value in constant memory, is left to the case's times.
namespace warpwatch::worker {

/// Gives nothing if the code of a kernel is unknown.
std::optional<std::string> hash_kernels(const std::vector<Kernel>& kernels);

/// An address counts only by its alignment.
std::string hash_arguments(gpu::Device& device, const gpu::Launches& seen);

/// Of our buffers in this call's copy, and of the other arrays that it was seen to use.
std::string hash_inputs(gpu::Device& device, const Operands& operands, Call call,
                        const MemoryUse& use);

}  // namespace warpwatch::worker
