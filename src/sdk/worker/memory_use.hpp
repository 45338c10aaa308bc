#pragma once

#include "gpu/device/device.hpp"
#include "sdk/worker/operands.hpp"

namespace warpwatch::worker {

/// A call that moves less than this share of L2 takes the same time whatever state it finds that
/// in.
inline constexpr double kLeastTrafficShare = 1.0 / 64;

/// The memory that one watched call used, in bytes.
struct MemoryUse {
  std::optional<std::size_t> peak;  ///< The most that it held at once, beyond its operands.
  std::size_t allocated = 0;        ///< In all, whether freed again or not.
  std::size_t kept = 0;             ///< In the result that it returned.
  std::size_t temporary = 0;        ///< The most that it held of a pool at once, and gave back.
  std::size_t referred = 0;         ///< The older arrays that its launches point into.
  /// Those of them that are not our buffers, each with an address in it that was seen.
  std::map<gpu::Block, std::uintptr_t> others;
  std::string why_not_rotate;  ///< Empty if it used only this call's copy, and what it allocated.
};

/// `seen` is what CUDA was handed in `call`, and `pool` what a framework's allocator was.
MemoryUse memory_use(gpu::Device& device, const Operands& operands, Call call,
                     const gpu::Launches& seen, const PoolUse& pool);

}  // namespace warpwatch::worker
