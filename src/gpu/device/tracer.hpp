#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "gpu/device/activity_fold.hpp"

struct CUstream_st;

namespace warpwatch::gpu {

/// Set in a process that `warpwatch trace` or `profile` watches, where CUPTI is theirs.
inline constexpr const char* kSpoolVariable = "WARPWATCH_SPOOL";

/// A larger argument is a table, whose unused part is seldom set. Most of PyTorch's kernels have
/// one.
inline constexpr std::size_t kLargestPlainArgument = 256;

struct Block {
  std::uintptr_t address = 0;
  std::size_t bytes = 0;

  [[nodiscard]] bool holds(std::uintptr_t word) const { return word - address < bytes; }
  auto operator<=>(const Block&) const = default;
};

/// What some host code handed to CUDA.
struct Launches {
  std::set<std::uintptr_t> words;      ///< Every argument that could be an address.
  std::set<std::uintptr_t> in_tables;  ///< Those that were seen in tables alone.
  std::vector<Block> allocations;      ///< Of device memory, in order. One of 0 bytes is a free.
  /// The bytes of each launch's parameters and attributes, and of each copy's and fill's, in order.
  std::vector<std::string> arguments;
  std::vector<CUstream_st*> streams;  ///< Of each launch. The legacy default stream is null.
  bool has_graph = false;
  bool has_copies = false;  ///< Or fills. Their streams are not known.
  std::string failure;      ///< The first launch or copy that CUDA refused.
};

/// Sees what runs on the device, on any stream and from any thread.
class Tracer {
 public:
  virtual ~Tracer() = default;

  /// On at first. Tracing slows a kernel a little, so other timers turn it off.
  virtual void record(bool on) = 0;
  [[nodiscard]] virtual bool is_recording() const = 0;

  /// What is queued between these two makes one span. If `summed`, it counts in `take_kernels`.
  virtual void begin(bool summed) = 0;
  virtual void end() = 0;
  /// The spans since the last time. The device must be idle.
  virtual std::vector<Span> take_spans() = 0;
  /// What the summed spans ran, on average, since the last time.
  virtual KernelSummary take_kernels() = 0;

  /// Runs `queue`, slowly. Within another watch it is quicker to begin, and takes that one's calls.
  virtual Launches watch(const std::function<void()>& queue) = 0;

  /// Counts up whenever the program times the GPU itself, as an autotuner does.
  [[nodiscard]] virtual std::size_t timings() const = 0;

  /// A body may itself measure, as an autotuner does. These two enclose that inner measurement,
  /// which starts with no spans or kernels and leaves nothing to the outer one.
  virtual void enter_nested() = 0;
  virtual void leave_nested() = 0;
};

}  // namespace warpwatch::gpu
