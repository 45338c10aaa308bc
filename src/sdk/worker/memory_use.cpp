#include "sdk/worker/memory_use.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warpwatch::worker {
namespace {

std::optional<gpu::Block> block_at(const std::vector<gpu::Block>& blocks, std::uintptr_t address) {
  const auto found = std::ranges::find_if(blocks, [&](auto block) { return block.holds(address); });
  return found != blocks.end() ? std::optional(*found) : std::nullopt;
}

/// Of the allocations that the call made with CUDA itself. A pool that grows makes some too, and
/// has counted what it handed out of them.
MemoryUse direct_use(const gpu::Launches& seen, const PoolUse& pool) {
  MemoryUse use{.peak = 0};
  std::map<std::uintptr_t, std::size_t> live;
  std::size_t now = 0;
  for (const auto& [address, bytes] : seen.allocations) {
    if (block_at(pool.fresh, address)) continue;
    now = now + bytes - std::exchange(live[address], bytes);
    use.allocated += bytes;
    use.peak = std::max(*use.peak, now);
  }
  return use;
}

}  // namespace

MemoryUse memory_use(gpu::Device& device, const Operands& operands, Call call,
                     const gpu::Launches& seen, const PoolUse& pool) {
  auto use = direct_use(seen, pool);
  if (static_cast<double>(use.allocated) >
      kLeastTrafficShare * static_cast<double>(device.info().l2_bytes)) {
    use.why_not_rotate = "CUDA gives each call the memory that the last one freed";
  }
  use.peak = pool.peak ? std::optional(*pool.peak + *use.peak) : std::nullopt;
  use.allocated += pool.allocated;
  use.kept = pool.kept;
  use.temporary = std::min(pool.allocated - pool.kept, pool.peak.value_or(0));

  std::set<gpu::Block> referred;
  std::map<const BufferSpec*, bool> in_this_copy;
  bool keeps_pointer = false;
  const auto buffers = operands.buffers();
  const auto ring =
      reinterpret_cast<std::uintptr_t>(buffers.empty() ? nullptr : buffers[0]->placement.first);
  for (const auto word : seen.words) {
    if (const auto own = operands.buffer_at(word)) {
      if (own->copy == call.copy) referred.insert(own->block);
      in_this_copy[own->buffer] |= own->copy == call.copy;
      keeps_pointer |= own->copy != call.copy && !seen.in_tables.contains(word);
    } else if (block_at(pool.fresh, word) || block_at(seen.allocations, word)) {
      continue;
    } else if (const auto allocation = device.allocation_at(word)) {
      // The rest of the block that holds the copies is an earlier case's, and the word left over.
      if (allocation->holds(ring)) continue;
      const auto block = block_at(pool.held, word).value_or(*allocation);
      referred.insert(block);
      use.others.emplace(block, word);
      use.why_not_rotate = "it uses memory that warpwatch doesn't own";
    }
  }
  for (const auto& block : referred) use.referred += block.bytes;
  // Beside the right pointer, an old one in a table is most often left over from the last call.
  if (keeps_pointer ||
      !std::ranges::all_of(in_this_copy, [](const auto& entry) { return entry.second; })) {
    use.why_not_rotate = "it keeps a pointer from another call";
  }
  if (in_this_copy.empty() && use.why_not_rotate.empty()) {
    use.why_not_rotate = "no launch was seen to use this call's buffers";
  }
  return use;
}

}  // namespace warpwatch::worker
