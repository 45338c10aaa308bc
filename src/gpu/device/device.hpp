#pragma once

#include <functional>
#include <optional>

#include "core/model/run.hpp"
#include "gpu/device/memory.hpp"
#include "gpu/device/tracer.hpp"

// The GPU as a benchmark's worker sees it: memory, a stream, events, the gate, the cache flush and
// CUPTI. The real device is in cuda/, which loads the driver at run time. Tests simulate it.
namespace warpwatch::gpu {

/// When to attach to CUPTI, which serves one client in a process.
enum class Claim {
  if_free,
  evict,  ///< Also if another client has kept it and is idle, as torch.profiler does after use.
  never,  ///< Another client is recording.
};

/// One GPU. Work is queued on `stream`. Every call throws Error if CUDA fails.
class Device : public Memory {
 public:
  [[nodiscard]] virtual const Gpu& info() const = 0;
  /// Makes the context and attaches to CUPTI, unless that has been done. Everything below, and all
  /// of Memory, needs it.
  virtual void start(Claim claim) = 0;
  /// Leaves CUPTI to other clients, until the next `start`.
  virtual void release_tracer() = 0;

  /// Makes later allocations fall on other pages, by holding a random amount of memory.
  virtual void shift_memory() = 0;
  virtual void begin_case() = 0;
  /// Waits for the case's work, and undoes its claims on L2 and its settings of the stream.
  virtual void end_case() = 0;
  /// The legacy default stream waits for this one, so a body that ignores it is still gated.
  [[nodiscard]] virtual CUstream_st* stream() const = 0;
  virtual void wait_for_stream() = 0;

  virtual std::size_t free_bytes() = 0;
  /// The allocation of device memory that holds this address, if any does.
  virtual std::optional<Block> allocation_at(std::uintptr_t address) = 0;
  /// The part of a block around this address that our kernels can read without a fault or a
  /// migration. It is empty for managed memory, and for another device's.
  virtual Block readable_part(Block block, std::uintptr_t address) = 0;
  /// Passes twice the L2 through it. The share `dirty` of that is written and the rest is read, so
  /// that this share of the lines is left for the next kernel to write back.
  virtual void flush_cache(double dirty) = 0;
  /// Waits, briefly, until memory is as fast as it has been. After a large free, the driver goes on
  /// clearing it in the background, which takes a tenth of the bandwidth.
  virtual void await_quiet_memory() = 0;

  /// The gate keeps the host's work out of a call's time.
  ///
  /// A launch costs the host several microseconds, and a framework's dispatch tens more. If the
  /// kernels are shorter than that, the GPU idles between them, and a timer mostly measures the
  /// host. So a one-thread kernel is launched first, which spins on a word of pinned memory. The
  /// body's launches queue behind it. Once all are queued the host writes that word, and the GPU
  /// runs them back to back:
  ///
  ///     close_gate(limit);   // The stream is now held.
  ///     body();              // Queues kernels A and B, however slowly.
  ///     open_gate();         // A and B run with no gap that the host caused.
  ///     synchronize();
  ///
  ///     host   close | launch A ... launch B | open
  ///     GPU          [ the gate spins ...........][ A ][ B ]
  ///
  /// The host never gets to `open_gate` if the body waits for the GPU: by synchronizing, by a copy
  /// to pageable memory, by loading a module, or by filling the stream's queue. So the gate gives
  /// up by itself after `seconds`, and `gate_timed_out` then says that the call was not held whole.
  /// The first calls of a body, which load its modules, are therefore made without a gate.
  ///
  /// It holds only `stream`, and the streams that wait for that one.
  virtual void close_gate(double seconds) = 0;
  virtual void open_gate() = 0;
  /// Known once the stream has passed the gate.
  virtual bool gate_timed_out() = 0;

  virtual void launch_empty_kernel() = 0;
  /// As short, but with arguments, several blocks and a write. The gaps between these follow those
  /// of real kernels more closely.
  virtual void launch_control_kernel(CUstream_st* stream) = 0;
  virtual void record_start() = 0;
  virtual void record_stop() = 0;
  /// Between those two events, once the stream has passed both.
  virtual double recorded_seconds() = 0;

  /// Makes a graph of what `queue` puts on the stream, and gives a function that launches it; or
  /// an empty one, if that work cannot be captured.
  virtual std::function<void()> capture(const std::function<void()>& queue) = 0;

  /// Null without CUPTI, and then `why_no_tracer` says why.
  virtual Tracer* tracer() = 0;
  [[nodiscard]] virtual std::string why_no_tracer() const = 0;
  /// Nothing without NVML.
  virtual std::optional<Conditions> conditions() = 0;
  /// Whether another process is taking turns on the GPU just now. It takes a few milliseconds.
  virtual bool is_shared() = 0;

  /// What gated events added to CUPTI's reading of an empty kernel, when that was last measured.
  std::optional<double> events_overhead;
};

/// Throws Error if there is no such device, or no driver, or no toolkit in this build.
std::unique_ptr<Device> find_device(int index);

}  // namespace warpwatch::gpu
