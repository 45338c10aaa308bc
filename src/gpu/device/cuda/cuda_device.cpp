#include <random>

#include "core/model/error.hpp"
#include "core/model/units.hpp"
#include "core/os/wait.hpp"
#include "gpu/device/cuda/cupti_tracer.hpp"
#include "gpu/device/cuda/libraries.hpp"
#include "gpu/device/cuda/properties.hpp"
#include "gpu/device/device.hpp"
#include "gpu/device/monitor.hpp"

extern "C" const char warpwatch_fatbin[];

namespace warpwatch::gpu {
namespace {

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
std::uint64_t nanoseconds(double seconds) { return static_cast<std::uint64_t>(seconds * 1e9); }

/// Host memory that our kernels read and write.
struct Signals {
  alignas(128) volatile std::uint64_t opened = 0;
  alignas(128) volatile std::uint64_t timed_out = 0;
  volatile std::uint64_t longest_gap = 0;
  std::uint64_t checksum = 0;
};

/// What it makes in the primary context lasts until the process ends, as that context does.
class CudaDevice final : public Device {
 public:
  explicit CudaDevice(CUdevice device) : device_(device), info_(describe_device(device)) {
    try {
      info_.driver = monitor_.emplace(info_.uuid).driver_version();
      std::ignore = monitor_->read();
    } catch (const Error&) {
      monitor_.reset();
    }
  }

  [[nodiscard]] const Gpu& info() const override { return info_; }

  void start(Claim claim) override {
    try {
      if (tracer_ == nullptr) tracer_ = &attach_cupti(device_, claim);
    } catch (const Error& error) {
      why_no_tracer_ = error.what();
    }
    if (stream_ != nullptr) return;
    CUcontext context = nullptr;
    CU(cuDevicePrimaryCtxRetain, &context, device_);
    CU(cuCtxSetCurrent, context);
    CUmodule module = nullptr;
    CU(cuModuleLoadData, &module, warpwatch_fatbin);
    CU(cuModuleGetFunction, &empty_, module, "warpwatch_empty");
    CU(cuModuleGetFunction, &gate_, module, "warpwatch_gate");
    CU(cuModuleGetFunction, &listen_, module, "warpwatch_listen");
    CU(cuModuleGetFunction, &flush_, module, "warpwatch_flush");
    CU(cuModuleGetFunction, &fill_, module, "warpwatch_fill");
    CU(cuModuleGetFunction, &checksum_, module, "warpwatch_checksum");
    CU(cuStreamCreate, &stream_, CU_STREAM_DEFAULT);
    CU(cuStreamCreate, &untouched_, CU_STREAM_NON_BLOCKING);
    CU(cuEventCreate, &start_, CU_EVENT_DEFAULT);
    CU(cuEventCreate, &stop_, CU_EVENT_DEFAULT);
    void* pinned = nullptr;
    CU(cuMemHostAlloc, &pinned, sizeof(Signals), CU_MEMHOSTALLOC_DEVICEMAP);
    signals_ = new (pinned) Signals;
    CU(cuMemAlloc, &zeros_, flush_bytes());
    CU(cuMemsetD8, zeros_, 0, flush_bytes());
    CU(cuMemAlloc, &total_, sizeof signals_->checksum);
    await_quiet_memory();
  }

  void release_tracer() override {
    if (std::exchange(tracer_, nullptr) != nullptr) detach_cupti();
  }

  void shift_memory() override {
    // Small allocations share a page, and large ones take whole pages.
    constexpr std::size_t page = 2 << 20;
    constexpr std::size_t most_pages = 32;
    const auto some = [&](std::size_t most) {
      return std::uniform_int_distribution<std::size_t>(1, most)(random_);
    };
    spacers_ = {};
    kept_.reset();
    // A program's own pool may have left just enough for its cases.
    if (free_bytes() < 16 * page * most_pages) return;
    spacers_ = {allocate(kAlignment * some(page / 2 / kAlignment)),
                allocate(page * some(most_pages))};
  }

  void begin_case() override {
    if (!kept_ && free_bytes() > kFreeForEachKept * kept_bytes()) kept_ = allocate(kept_bytes());
    CU_TRY(cuCtxGetLimit, &persisting_bytes_, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
  }

  void end_case() override {
    synchronize();
    CU(cuStreamCopyAttributes, stream_, untouched_);
    // Devices without persisting lines refuse these calls.
    CU_TRY(cuCtxResetPersistingL2Cache);
    std::size_t set_aside = persisting_bytes_;
    CU_TRY(cuCtxGetLimit, &set_aside, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
    if (set_aside != persisting_bytes_) {
      CU(cuCtxSetLimit, CU_LIMIT_PERSISTING_L2_CACHE_SIZE, persisting_bytes_);
    }
  }

  [[nodiscard]] CUstream stream() const override { return stream_; }
  void wait_for_stream() override { check_work(CU_TRY(cuStreamSynchronize, stream_)); }
  void synchronize() override { check_work(CU_TRY(cuCtxSynchronize)); }

  std::shared_ptr<char> allocate(std::size_t bytes) override {
    if (kept_.use_count() == 1 && bytes <= kept_bytes()) return kept_;
    CUdeviceptr block = 0;
    const auto result = CU_TRY(cuMemAlloc, &block, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      throw Error("out of memory: the buffers need {}, and the GPU has {} free",
                  format_value(static_cast<double>(bytes), "B"),
                  format_value(static_cast<double>(free_bytes()), "B"));
    }
    check(result, "cuMemAlloc");
    return {reinterpret_cast<char*>(block), [](char* p) { CU_TRY(cuMemFree, address_of(p)); }};
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    CU(cuMemcpyAsync, address_of(to), address_of(from), bytes, stream_);
  }
  void set(void* to, std::size_t bytes, unsigned char value) override {
    CU(cuMemsetD8Async, address_of(to), value, bytes, stream_);
  }
  void fill(void* to, std::size_t bytes, const Fill& values) override {
    launch(fill_, Shape::whole_device, to, std::uint64_t{bytes / values.element.bytes}, values);
  }
  std::uint64_t checksum(const void* data, std::size_t bytes) override {
    CU(cuMemsetD8Async, total_, 0, sizeof signals_->checksum, stream_);
    launch(checksum_, Shape::whole_device, data, std::uint64_t{bytes}, total_);
    CU(cuMemcpyAsync, address_of(&signals_->checksum), total_, sizeof signals_->checksum, stream_);
    wait_for_stream();
    return signals_->checksum;
  }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    CU(cuMemGetInfo, &free, &total);
    return free;
  }
  std::optional<Block> allocation_at(std::uintptr_t address) override {
    CUmemorytype type{};
    if (CU_TRY(cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) !=
            CUDA_SUCCESS ||
        type == CU_MEMORYTYPE_HOST) {
      return std::nullopt;
    }
    Block block{address, 1};
    CU_TRY(cuPointerGetAttribute, &block.address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address);
    CU_TRY(cuPointerGetAttribute, &block.bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address);
    return block;
  }
  Block readable_part(Block block, std::uintptr_t address) override {
    unsigned managed = 0;
    int ordinal = -1;
    Block mapped;
    CU_TRY(cuPointerGetAttribute, &managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
    CU_TRY(cuPointerGetAttribute, &ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
    // A reserved range, such as one of PyTorch's expandable segments, may have holes.
    CU_TRY(cuPointerGetAttribute, &mapped.address, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, address);
    CU_TRY(cuPointerGetAttribute, &mapped.bytes, CU_POINTER_ATTRIBUTE_MAPPING_SIZE, address);
    if (managed != 0 || ordinal != device_ || !mapped.holds(address)) return {};
    const auto first = std::max(block.address, mapped.address);
    return {first, std::min(block.address + block.bytes, mapped.address + mapped.bytes) - first};
  }
  void flush_cache(double dirty) override {
    launch(flush_, Shape::whole_device, zeros_, std::uint64_t{flush_bytes() / 16},
           static_cast<unsigned>(1024 * dirty));
  }

  void await_quiet_memory() override {
    const double deadline = os::now() + 0.25;
    for (;;) {
      flush_cache(0);
      record_start();
      for (int i = 0; i < 4; ++i) flush_cache(0);
      record_stop();
      synchronize();
      const double seconds = recorded_seconds();
      // If it stays slower, that is the new normal.
      if (seconds < quiet_seconds_ || os::now() > deadline) quiet_seconds_ = seconds;
      if (seconds < 1.03 * quiet_seconds_) return;
    }
  }

  void close_gate(double seconds) override {
    launch(gate_, Shape::one_thread, &signals_->opened, &signals_->timed_out, ++ticket_,
           nanoseconds(seconds));
  }
  void open_gate() override { signals_->opened = ticket_; }
  bool gate_timed_out() override { return signals_->timed_out == ticket_; }

  void launch_empty_kernel() override { launch(empty_, Shape::one_thread); }
  void launch_control_kernel(CUstream stream) override {
    std::uint64_t count = 1;
    Fill values{};
    values.element.bytes = 4;
    std::array<void*, 3> arguments{&total_, &count, &values};
    CU(cuLaunchKernel, fill_, 16, 1, 1, 256, 1, 1, 0, stream, arguments.data(), nullptr);
  }
  void record_start() override { CU(cuEventRecord, start_, stream_); }
  void record_stop() override { CU(cuEventRecord, stop_, stream_); }
  double recorded_seconds() override {
    float milliseconds = 0;
    reading_own_events = true;
    const auto result =
        WARPWATCH_SYMBOL(driver_library(), cuEventElapsedTime)(&milliseconds, start_, stop_);
    reading_own_events = false;
    check(result, "cuEventElapsedTime");
    return milliseconds / 1e3;
  }

  std::function<void()> capture(const std::function<void()>& queue) override {
    CU(cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_GLOBAL);
    bool refused = false;
    try {
      queue();
    } catch (const std::exception&) {
      refused = true;
    }
    CUgraph graph = nullptr;
    if (CU_TRY(cuStreamEndCapture, stream_, &graph) != CUDA_SUCCESS) return {};
    CUgraphExec made = nullptr;
    refused = refused || CU_TRY(cuGraphInstantiate, &made, graph, 0) != CUDA_SUCCESS;
    CU(cuGraphDestroy, graph);
    if (refused) return {};
    const std::shared_ptr<CUgraphExec_st> owned(
        made, [](CUgraphExec g) { CU_TRY(cuGraphExecDestroy, g); });
    CU(cuGraphUpload, made, stream_);
    return [this, owned] { CU(cuGraphLaunch, owned.get(), stream_); };
  }

  Tracer* tracer() override { return tracer_; }
  [[nodiscard]] std::string why_no_tracer() const override { return why_no_tracer_; }
  std::optional<Conditions> conditions() override {
    if (!monitor_) return std::nullopt;
    auto now = monitor_->read();
    // A reason stays set for a while after the clock has come back.
    if (now.sm_mhz_max > 0.99 * info_.max_sm_mhz) now.throttling.clear();
    return now;
  }

  // NVML's process list is empty in a container, and also counts contexts that sit idle.
  bool is_shared() override {
    constexpr double longer_than_a_time_slice = 5e-3;
    for (int tries = 0; tries < 2; ++tries) {
      launch(listen_, Shape::one_thread, &signals_->longest_gap,
             nanoseconds(longer_than_a_time_slice));
      synchronize();
      if (signals_->longest_gap < nanoseconds(100e-6)) return false;
    }
    return true;
  }

 private:
  enum class Shape { one_thread, whole_device };

  template <class... Arguments>
  void launch(CUfunction kernel, Shape shape, Arguments... arguments) {
    std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
    const bool wide = shape == Shape::whole_device;
    CU(cuLaunchKernel, kernel, wide ? 4 * info_.multiprocessors : 1, 1, 1, wide ? 512 : 1, 1, 1, 0,
       stream_, pointers.data(), nullptr);
  }

  static void check_work(CUresult result) {
    if (result != CUDA_SUCCESS) throw Error("on the GPU, {}", describe(result));
  }

  [[nodiscard]] std::size_t flush_bytes() const { return 2 * info_.l2_bytes; }

  /// Most rings fit in one block, which is kept from case to case. Freeing memory takes time, and
  /// the driver then clears it in the background.
  [[nodiscard]] std::size_t kept_bytes() const { return 4 * info_.l2_bytes; }
  static constexpr std::size_t kFreeForEachKept = 64;

  CUdevice device_;
  Gpu info_;
  std::optional<Monitor> monitor_;
  Tracer* tracer_ = nullptr;
  std::string why_no_tracer_;
  CUstream stream_ = nullptr;
  CUstream untouched_ = nullptr;  // Keeps the attributes that a new stream has.
  CUfunction empty_ = nullptr;
  CUfunction gate_ = nullptr;
  CUfunction listen_ = nullptr;
  CUfunction flush_ = nullptr;
  CUfunction fill_ = nullptr;
  CUfunction checksum_ = nullptr;
  CUevent start_ = nullptr;
  CUevent stop_ = nullptr;
  CUdeviceptr zeros_ = 0;
  CUdeviceptr total_ = 0;  // Of a checksum.
  Signals* signals_ = nullptr;
  std::uint64_t ticket_ = 0;
  double quiet_seconds_ = os::kForever;
  std::size_t persisting_bytes_ = 0;
  std::array<std::shared_ptr<char>, 2> spacers_;
  std::shared_ptr<char> kept_;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<Device> find_device(int index) {
  try {
    driver_library();
  } catch (const Error&) {
    throw Error("there is no NVIDIA driver (libcuda.so.1)");
  }
  require_recent_driver();
  CU(cuInit, 0);
  int count = 0;
  CU(cuDeviceGetCount, &count);
  if (index >= count) throw Error("there is no device {}; CUDA sees {}, from 0", index, count);
  CUdevice device = 0;
  CU(cuDeviceGet, &device, index);
  return std::make_unique<CudaDevice>(device);
}

}  // namespace warpwatch::gpu
