#include "sdk/worker/work.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "gpu/device/cubin.hpp"

namespace warpwatch::worker {
namespace {

/// Every allocator aligns to this, so the rest of an address is the caller's own offset.
constexpr std::uintptr_t kAllocatorAlignment = 256;
/// A word this near to the stack, the heap or a library is taken for an address on the host.
constexpr std::uintptr_t kHostReach = std::uintptr_t{1} << 38;
/// A pool may be one allocation of most of the GPU's memory.
constexpr std::size_t kMostBytesOfAnArray = 256 << 20;

std::uintptr_t heap_start() {
  static const auto start = [] {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      if (line.ends_with("[heap]")) return std::stoull(line, nullptr, 16);
    }
    return ~0ULL;
  }();
  return start;
}

bool is_host_address(std::uintptr_t word) {
  const auto is_near = [&](const void* known) {
    const auto address = reinterpret_cast<std::uintptr_t>(known);
    return address > 2 * kHostReach && word - address + kHostReach < 2 * kHostReach;
  };
  // The heap of a program that is not position-independent, such as Python, lies among numbers.
  const auto heap_end = reinterpret_cast<std::uintptr_t>(sbrk(0));
  const bool in_heap = word >= heap_start() && word < heap_end;
  return in_heap || is_near(&word) || is_near(sbrk(0)) || is_near(stdin);
}

/// A struct of an enum or a bool and then a number has three bytes of padding between them, with
/// whatever lay on the stack. PyTorch passes one to each kernel that converts types.
std::uint64_t without_padding(std::uint64_t word) {
  constexpr std::uint64_t padding = 0xFFFF'FF00;
  constexpr std::uint8_t largest_enum = 63;
  const auto first = static_cast<std::uint8_t>(word);
  return word >> 32 != 0 && first > 0 && first <= largest_enum ? word & ~padding : word;
}

}  // namespace

std::optional<std::string> hash_kernels(const std::vector<Kernel>& kernels) {
  std::string all;
  for (const auto& kernel : kernels) {
    const bool is_copy = kernel.name.starts_with('(');
    if (!is_copy && kernel.code_hash.empty()) return std::nullopt;
    all += fmt::format("{} {} {} {} {} {:.3f};", is_copy ? kernel.name : kernel.code_hash,
                       fmt::join(kernel.grid, ","), fmt::join(kernel.block, ","), kernel.registers,
                       kernel.shared_bytes, kernel.count);
  }
  return all.empty() ? std::nullopt : std::optional(gpu::hash_code(all));
}

std::string hash_arguments(gpu::Device& device, const gpu::Launches& seen) {
  std::set<std::uintptr_t> on_device;
  for (const auto word : seen.words) {
    const auto holds = [&](gpu::Block block) { return block.holds(word); };
    if (std::ranges::any_of(seen.allocations, holds) || device.allocation_at(word)) {
      on_device.insert(word);
    }
  }
  std::string all;
  for (auto bytes : seen.arguments) {
    if (bytes.size() > gpu::kLargestPlainArgument) continue;
    // One byte is a bool, or else most often an empty functor, whose value is left over.
    if (bytes.size() == 1 && bytes[0] != 1) bytes[0] = 0;
    for (std::size_t at = 0; at + sizeof(void*) <= bytes.size(); at += sizeof(void*)) {
      std::uintptr_t word = 0;
      std::memcpy(&word, &bytes[at], sizeof word);
      word = on_device.contains(word) ? word % kAllocatorAlignment
             : is_host_address(word)  ? 0
                                      : without_padding(word);
      std::memcpy(&bytes[at], &word, sizeof word);
    }
    all += bytes;
  }
  std::map<CUstream_st*, std::size_t> streams;
  for (auto* stream : seen.streams) {
    all += fmt::format(" {}", streams.try_emplace(stream, streams.size()).first->second);
  }
  return gpu::hash_code(all);
}

std::string hash_inputs(gpu::Device& device, const Operands& operands, Call call,
                        const MemoryUse& use) {
  std::vector<std::uint64_t> sums;
  for (const auto* buffer : operands.buffers()) {
    const auto& place = buffer->placement;
    if (buffer->is_output() && !operands.are_prepared()) continue;
    sums.push_back(device.checksum(place.first + call.copy * place.stride, place.bytes));
  }
  std::vector<std::uint64_t> others;
  for (const auto& [block, address] : use.others) {
    const auto part = device.readable_part(block, address);
    if (part.bytes == 0 || part.address % sizeof(std::uint64_t) != 0) continue;
    others.push_back(device.checksum(reinterpret_cast<const void*>(part.address),
                                     std::min(part.bytes, kMostBytesOfAnArray)));
  }
  std::ranges::sort(others);  // They came in the order of their addresses.
  return gpu::hash_code(fmt::format("{} {}", fmt::join(sums, " "), fmt::join(others, " ")));
}

}  // namespace warpwatch::worker
