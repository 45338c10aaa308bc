#include "gpu/device/cuda/cupti_tracer.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "core/model/error.hpp"
#include "gpu/device/cubin.hpp"
#include "gpu/device/cuda/kernel_names.hpp"
#include "gpu/device/cuda/launch_watch.hpp"
#include "gpu/device/cuda/properties.hpp"

namespace warpwatch::gpu {
namespace {

/// Newer versions of a record only add members, so the oldest with what we need serves for all.
std::optional<Activity> read_record(const CUpti_Activity& record, KernelNames& names) {
  const auto activity = [](const auto& typed, Kernel kernel) {
    return Activity{typed.correlationId, typed.start, typed.end, std::move(kernel)};
  };
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& k = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
      return activity(k, {.name = names.of(k),
                          .grid = {k.gridX, k.gridY, k.gridZ},
                          .block = {k.blockX, k.blockY, k.blockZ},
                          .registers = k.registersPerThread,
                          .shared_bytes = k.staticSharedMemory + k.dynamicSharedMemory});
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
      return activity(copy, {copy_name(copy.copyKind)});
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return activity(reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record), {"(peer copy)"});
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return activity(reinterpret_cast<const CUpti_ActivityMemset4&>(record), {"(memset)"});
    default:
      return std::nullopt;
  }
}

class CuptiTracer final : public Tracer {
 public:
  /// CUPTI's buffer callbacks carry no pointer. It is never freed, since they go on while the
  /// process exits.
  static CuptiTracer& instance() {
    static auto* const only = new CuptiTracer;
    return *only;
  }

  void attach(CUdevice device, bool evict) {
    const auto subscribe = [&] {
      return CUPTI_TRY(cuptiSubscribe, &subscriber_, on_callback, nullptr);
    };
    auto result = subscribe();
    if (evict && result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
      // The other client finds CUPTI new at its next use, and sets it up again.
      CU_TRY(cuCtxSynchronize);
      CUPTI(cuptiFinalize);
      result = subscribe();
    }
    check(result, "cuptiSubscribe");
    device_ = device;
    // PyTorch leaves a clock behind that counts the CPU's cycles, and sets it again at each use.
    if (evict) CUPTI(cuptiActivityRegisterTimestampCallback, steady_nanoseconds);
    set_attribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, kDeviceBufferBytes);
    set_attribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, kMostDeviceBuffers);
    CUPTI(cuptiActivityRegisterCallbacks, give_buffer, read_buffer);
    for (const auto id :
         {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
      CUPTI(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
    }
    watch_calls(false);
    record(true);
  }

  void detach() {
    record(false);
    CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    take_spans();
    CUPTI(cuptiUnsubscribe, subscriber_);
  }

  // Not GRAPH_TRACE: with it, CUPTI 13.0 can fault the GPU in a process's second set of graphs.
  void record(bool on) override {
    if (recording_.exchange(on) == on) return;
    names_.listen(subscriber_, on || watching_);
    set_activities(on);
    if (on) return;
    // CUPTI 13.0 can go on holding up a graph's nodes until it has been turned off twice.
    set_activities(true);
    set_activities(false);
  }

  [[nodiscard]] bool is_recording() const override { return recording_; }

  void begin(bool summed) override {
    const auto correlation = correlation_now();
    const std::scoped_lock lock(mutex_);
    fold_.begin(correlation, summed);
  }

  void end() override {
    const auto correlation = correlation_now();
    const std::scoped_lock lock(mutex_);
    fold_.end(correlation);
  }

  std::vector<Span> take_spans() override {
    // A flush costs the next launch a new buffer.
    if (!fold_.has_spans()) return {};
    CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    std::size_t dropped = 0;
    CUPTI_TRY(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
    const std::scoped_lock lock(mutex_);
    fold_.add_dropped(dropped);
    return fold_.take_spans();
  }

  KernelSummary take_kernels() override {
    const std::scoped_lock lock(mutex_);
    auto summary = fold_.take_kernels();
    for (auto& kernel : summary.kernels) {
      if (kernel.block[0] == 0) continue;
      const auto& code = code_[kernel.name];
      summary.debug_code |= code.debug;
      kernel.code_hash = code.hash;
      kernel.instructions = code.instructions;
      kernel.local_bytes = watch_.local_bytes(kernel.name);
      kernel.occupancy = occupancy(device_, kernel);
      kernel.name = demangle(kernel.name);
    }
    return summary;
  }

  Launches watch(const std::function<void()>& queue) override {
    exchange_launches({});
    if (watching_) {
      queue();
      return exchange_launches({});
    }
    watch_calls(true);
    try {
      queue();
    } catch (...) {
      watch_calls(false);
      throw;
    }
    watch_calls(false);
    return exchange_launches({});
  }

  [[nodiscard]] std::size_t timings() const override { return timings_; }

  void enter_nested() override {
    ++timings_;
    CU(cuCtxSynchronize);
    CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    const bool watching = watching_;
    watch_calls(false);
    const std::scoped_lock lock(mutex_);
    outer_.push_back({std::exchange(fold_, {}), watch_.exchange({}), recording_, watching});
  }

  void leave_nested() override {
    auto outer = std::move(outer_.back());
    outer_.pop_back();
    take_spans();
    record(outer.recording);
    watch_calls(outer.watching);
    const std::scoped_lock lock(mutex_);
    fold_ = std::move(outer.fold);
    watch_.exchange(std::move(outer.launches));
  }

 private:
  /// A measurement that waits for one within it.
  struct Outer {
    ActivityFold fold;
    Launches launches;
    bool recording;
    bool watching;
  };

  static constexpr std::size_t kBufferBytes = 64 << 10;
  /// Each flush has CUPTI clear one of these, so they are an eighth of its own size, and eight
  /// times as many. One holds 12,500 launches.
  static constexpr std::size_t kDeviceBufferBytes = 400'000;
  static constexpr std::size_t kMostDeviceBuffers = 2000;
  static constexpr auto kIdleCall = CUPTI_DRIVER_TRACE_CBID_cuCtxGetCacheConfig;
  /// The second is cuEventElapsedTime_v2, which the headers before CUDA 12.8 lack.
  static constexpr std::array<CUpti_CallbackId, 2> kElapsedTimeCalls{
      CUPTI_DRIVER_TRACE_CBID_cuEventElapsedTime, 780};
  static inline thread_local std::uint32_t latest_correlation = 0;

  static std::uint64_t steady_nanoseconds() {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  }

  static void set_attribute(CUpti_ActivityAttribute attribute, std::size_t value) {
    std::size_t bytes = sizeof value;
    CUPTI(cuptiActivitySetAttribute, attribute, &bytes, &value);
  }

  static void set_activities(bool on) {
    for (const auto kind : kWorkKinds) {
      if (on) {
        CUPTI(cuptiActivityEnable, kind);
      } else {
        CUPTI(cuptiActivityDisable, kind);
      }
    }
  }

  Launches exchange_launches(Launches next) {
    const std::scoped_lock lock(mutex_);
    return watch_.exchange(std::move(next));
  }

  /// The current correlation id, read from the callback of a call that does nothing.
  static std::uint32_t correlation_now() {
    latest_correlation = 0;
    CUfunc_cache unused{};
    CU(cuCtxGetCacheConfig, &unused);
    if (latest_correlation == 0)
      throw Error("another profiler has taken CUPTI; stop it, or use --timer delayed");
    return latest_correlation;
  }

  void watch_calls(bool on) {
    watching_ = on;
    CUPTI(cuptiEnableDomain, on, subscriber_, CUPTI_CB_DOMAIN_RUNTIME_API);
    CUPTI(cuptiEnableDomain, on, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API);
    CUPTI(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, kIdleCall);
    for (const auto id : kElapsedTimeCalls) {
      CUPTI_TRY(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    for (const auto id : kInstantiations) {
      CUPTI(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    names_.listen(subscriber_, on || recording_);
  }

  static void on_callback(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) noexcept {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id == kIdleCall) {
      latest_correlation = static_cast<const CUpti_CallbackData*>(data)->correlationId;
      return;
    }
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && std::ranges::count(kElapsedTimeCalls, id) > 0) {
      if (!reading_own_events) ++instance().timings_;
      return;
    }
    auto& tracer = instance();
    tracer.names_.on_callback(domain, id, data);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
      tracer.names_.listen(tracer.subscriber_, tracer.recording_ || tracer.watching_);
    }
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id != CUPTI_CBID_RESOURCE_MODULE_LOADED) return;
    if (!tracer.watching_ && domain == CUPTI_CB_DOMAIN_DRIVER_API &&
        std::ranges::count(kLaunchCalls, id) > 0)
      return;
    const std::scoped_lock lock(tracer.mutex_);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      const auto& module = *static_cast<const CUpti_ModuleResourceData*>(
          static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
      for (auto& [name, code] : read_cubin({module.pCubin, module.cubinSize})) {
        tracer.code_[name] = std::move(code);
      }
    } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
      tracer.watch_.on_call(domain, id, *static_cast<const CUpti_CallbackData*>(data));
    }
  }

  static void give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
    *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
    *bytes = kBufferBytes;
    *most_records = 0;
  }

  static void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*capacity*/, std::size_t bytes) {
    CUpti_Activity* record = nullptr;
    while (CUPTI_TRY(cuptiActivityGetNextRecord, buffer, bytes, &record) == CUPTI_SUCCESS) {
      auto activity = read_record(*record, instance().names_);
      const std::scoped_lock lock(instance().mutex_);
      if (activity) instance().fold_.add(std::move(*activity));
    }
    std::free(buffer);
  }

  CUdevice device_ = 0;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<std::size_t> timings_ = 0;
  std::atomic<bool> recording_ = false;
  std::atomic<bool> watching_ = false;
  std::vector<Outer> outer_;
  // Callbacks come from any thread, and again from within one that asks the driver about a kernel.
  std::recursive_mutex mutex_;
  ActivityFold fold_;
  LaunchWatch watch_;
  KernelNames names_;
  std::map<std::string, Code> code_;
};

}  // namespace

Tracer& attach_cupti(CUdevice device, Claim claim) {
  if (std::getenv(kSpoolVariable) != nullptr) throw Error("warpwatch is tracing this process");
  if (claim == Claim::never) throw Error("another profiler is recording");
  CuptiTracer::instance().attach(device, claim == Claim::evict);
  return CuptiTracer::instance();
}

void detach_cupti() { CuptiTracer::instance().detach(); }

}  // namespace warpwatch::gpu
