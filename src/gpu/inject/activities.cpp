#include "gpu/inject/activities.hpp"

#include <cstring>
#include <span>
#include <utility>

#include "core/model/warning_kinds.hpp"
#include "core/os/wait.hpp"
#include "gpu/device/cuda/libraries.hpp"
#include "gpu/inject/process_state.hpp"

namespace warpwatch::inject {
namespace {

using namespace gpu;

/// Zeroed buffers for CUPTI to fill, used again and again so that a launch meets no page fault.
class BufferPool {
 public:
  /// Empty when too much is out. CUPTI then drops records, and counts them.
  std::span<std::uint8_t> lend() {
    const std::scoped_lock lock(mutex_);
    const double now = os::now();
    const bool busy = now - std::exchange(last_loan_, now) < kBusySeconds;
    const auto bytes = busy && lent_.size() < kMostLarge ? kLargeBytes : kSmallBytes;
    if (lent_.size() >= kMost) return {};
    auto& idle = idle_[bytes];
    if (idle.empty()) idle.push_back(static_cast<std::uint8_t*>(std::calloc(bytes, 1)));
    auto* buffer = idle.back();
    idle.pop_back();
    if (buffer == nullptr) return {};
    return {buffer, lent_[buffer] = bytes};
  }

  void take_back(std::uint8_t* buffer) {
    std::unique_lock lock(mutex_);
    const auto loan = lent_.extract(buffer);
    if (!loan) return;
    lock.unlock();
    std::memset(buffer, 0, loan.mapped());
    lock.lock();
    idle_[loan.mapped()].push_back(buffer);
  }

  bool any_lent() {
    const std::scoped_lock lock(mutex_);
    return !lent_.empty();
  }

 private:
  // CUPTI keeps a buffer while any of its work is unfinished, and a kill then loses it all. But
  // each change of buffers delays a launch, so a program that fills them quickly gets large ones.
  static constexpr std::size_t kSmallBytes = 128 << 10;
  static constexpr std::size_t kLargeBytes = 2 << 20;
  static constexpr double kBusySeconds = 0.08;
  static constexpr std::size_t kMostLarge = 16;
  static constexpr std::size_t kMost = 512;

  std::mutex mutex_;
  std::map<std::uint8_t*, std::size_t> lent_;
  std::map<std::size_t, std::vector<std::uint8_t*>> idle_;
  double last_loan_ = 0;
};

BufferPool& pool() {
  static auto* const lasting = new BufferPool;
  return *lasting;
}

/// Newer versions of a record only add members, so the oldest with what we need serves for all.
std::optional<trace_data::Work> work_of(const CUpti_Activity& record) {
  const auto work = [](const auto& typed, trace_data::Shape shape) {
    return trace_data::Work{shape,
                            typed.start,
                            typed.end,
                            typed.correlationId,
                            {static_cast<int>(typed.deviceId), typed.streamId}};
  };
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& k = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
      auto kernel = work(k, {.grid = {k.gridX, k.gridY, k.gridZ},
                             .block = {k.blockX, k.blockY, k.blockZ},
                             .name = ProcessState::get()->names.of(k)});
      kernel.registers = k.registersPerThread;
      kernel.shared_bytes = k.staticSharedMemory + k.dynamicSharedMemory;
      kernel.in_graph = k.graphNodeId != 0;
      return kernel;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
      return work(copy, {.bytes = copy.bytes, .name = copy_name(copy.copyKind)});
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record);
      return work(copy, {.bytes = copy.bytes, .name = "(peer copy)"});
    }
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
      return work(fill, {.bytes = fill.bytes, .name = "(memset)"});
    }
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE: {
      const auto& graph = reinterpret_cast<const CUpti_ActivityGraphTrace2&>(record);
      return work(graph, {.graph = graph.graphId, .name = trace_data::kGraph});
    }
    default:
      return std::nullopt;
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) noexcept {
  const auto lent = pool().lend();
  *buffer = lent.data();
  *bytes = lent.size();
  *most_records = 0;
}

void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*capacity*/, std::size_t bytes) noexcept {
  auto& process_state = *ProcessState::get();
  if (!process_state.attached) return;
  process_state.attempt([&] {
    std::vector<trace_data::Work> all;
    CUpti_Activity* record = nullptr;
    while (CUPTI_TRY(cuptiActivityGetNextRecord, buffer, bytes, &record) == CUPTI_SUCCESS) {
      if (const auto work = work_of(*record)) all.push_back(*work);
    }
    const std::scoped_lock lock(process_state.mutex);
    for (const auto& work : all) process_state.collector.add(work);
    if (!all.empty()) process_state.changed = true;
  });
  pool().take_back(buffer);
}

}  // namespace

void start_activities(Graphs graphs) {
  // CUPTI would otherwise zero each buffer on the thread that is launching.
  std::uint8_t zeroed = 1;
  std::size_t size = sizeof zeroed;
  CUPTI(cuptiActivitySetAttribute, CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
  CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
  for (const auto kind : kWorkKinds) CUPTI(cuptiActivityEnable, kind);
  if (graphs == Graphs::whole) CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
}

void flush_activities(bool last) {
  CUPTI(cuptiActivityFlushAll, last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  std::size_t dropped = 0;
  CUPTI_TRY(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
  auto& process_state = *ProcessState::get();
  const std::scoped_lock lock(process_state.mutex);
  process_state.collector.add_dropped(dropped);
  if (last && pool().any_lent()) {
    process_state.facts.warn(
        {warn::kNotRecorded,
         "CUPTI kept some records, as it does when the program starts a profiler of "
         "its own; turn that off."});
  }
}

}  // namespace warpwatch::inject
