#pragma once

#include <deque>
#include <utility>

#include "gpu/device/device.hpp"

namespace warpwatch {

/// A GPU on a clock of its own, with an L2 that keeps the data used last.
class SimulatedDevice final : public gpu::Device, public gpu::Tracer {
 public:
  static constexpr std::size_t kL2 = 1 << 20;
  static constexpr std::uint64_t kEventsCostNs = 2000;
  static constexpr std::uint64_t kFlushNs = 30'000;

  bool has_cupti = true;
  std::size_t memory = 1 << 30;
  std::uint64_t tracing_cost_ns = 0;
  std::uint64_t gap_ns = 0;  ///< Between two kernels that are queued.
  double dirty = 0;          ///< As the last flush left L2.
  int hits = 0;              ///< Kernels that found their data in L2.

  /// A kernel that reads `bytes` at `data`, in half the time if they are in L2.
  void launch(std::uint64_t ns, const void* data = nullptr, std::size_t bytes = 0,
              const char* name = "kernel") {
    seen_.words.insert(address(data));
    seen_.streams.push_back(nullptr);
    seen_.arguments.push_back(std::to_string(bytes));
    sizes_[address(data)] = bytes;
    if (data != nullptr && touch(data, bytes)) {
      ++hits;
      ns /= 2;
    }
    run(name, ns + (recording_ ? tracing_cost_ns : 0));
  }

  /// A kernel that leaves dirty lines, which the next flush takes half as long to write back.
  void write(std::uint64_t ns, const void* data, std::size_t bytes) {
    launch(ns, data, bytes);
    write_back_ns_ = std::min(ns, kFlushNs / 2) / 2;
  }
  /// The host works for so long, while the GPU idles unless it is at the gate.
  void host_works(std::uint64_t ns) { now_ += closed_ ? 0 : ns; }
  /// As cudaMallocAsync and cudaFreeAsync.
  void allocated(const void* data, std::size_t bytes) {
    seen_.allocations.push_back({address(data), bytes});
  }
  /// The start of this allocation lies in an argument's padding, and is never read.
  void left_over(gpu::Block allocation) {
    seen_.words.insert(allocation.address);
    sizes_[allocation.address] = allocation.bytes;
  }
  void freed(const void* data) { allocated(data, 0); }
  [[nodiscard]] bool is_recording() const override { return recording_; }

  [[nodiscard]] const Gpu& info() const override { return gpu_; }
  void start(gpu::Claim claim) override { attached_ = attached_ || claim != gpu::Claim::never; }
  void release_tracer() override { attached_ = recording_ = false; }
  void shift_memory() override {}
  void begin_case() override {}
  void end_case() override {}
  [[nodiscard]] CUstream_st* stream() const override { return nullptr; }
  void wait_for_stream() override { synchronize(); }
  void synchronize() override { timed_out_ |= closed_; }

  std::shared_ptr<char> allocate(std::size_t bytes) override { return host_.allocate(bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    seen_.words.insert(address(from));
    host_.copy(to, from, bytes);
  }
  void set(void* to, std::size_t bytes, unsigned char value) override {
    host_.set(to, bytes, value);
  }
  std::uint64_t checksum(const void* data, std::size_t bytes) override {
    return host_.checksum(data, bytes);
  }
  void fill(void* to, std::size_t bytes, const gpu::Fill& values) override {
    host_.fill(to, bytes, values);
  }

  std::size_t free_bytes() override { return memory; }
  std::optional<gpu::Block> allocation_at(std::uintptr_t at) override {
    return at != 0 ? std::optional(gpu::Block{at, sizes_[at]}) : std::nullopt;
  }
  gpu::Block readable_part(gpu::Block block, std::uintptr_t /*at*/) override { return block; }
  void flush_cache(double share) override {
    recent_.clear();
    dirty = share;
    now_ += kFlushNs + std::exchange(write_back_ns_, 0);
  }
  void await_quiet_memory() override {}

  void close_gate(double /*seconds*/) override {
    closed_ = true;
    timed_out_ = false;
    run("gate", 1000);
  }
  void open_gate() override { closed_ = false; }
  bool gate_timed_out() override { return timed_out_; }

  void launch_empty_kernel() override { run("empty", 500); }
  void launch_control_kernel(CUstream_st* /*stream*/) override { run("control", 500); }
  void record_start() override { start_ = now_; }
  void record_stop() override { stop_ = now_ + kEventsCostNs; }
  double recorded_seconds() override { return static_cast<double>(stop_ - start_) / 1e9; }
  std::function<void()> capture(const std::function<void()>& /*queue*/) override { return {}; }

  gpu::Tracer* tracer() override { return has_cupti && attached_ ? this : nullptr; }
  [[nodiscard]] std::string why_no_tracer() const override { return "none is simulated"; }
  std::optional<Conditions> conditions() override { return std::nullopt; }
  bool is_shared() override { return false; }

  void record(bool on) override { recording_ = on && has_cupti; }
  void begin(bool summed) override { fold_.begin(++correlation_, summed); }
  void end() override { fold_.end(++correlation_); }
  std::vector<gpu::Span> take_spans() override { return fold_.take_spans(); }
  gpu::KernelSummary take_kernels() override { return fold_.take_kernels(); }
  gpu::Launches watch(const std::function<void()>& queue) override {
    seen_ = {};
    queue();
    return seen_;
  }
  [[nodiscard]] std::size_t timings() const override { return 0; }
  void enter_nested() override {
    outer_.emplace_back(std::exchange(fold_, {}), std::exchange(seen_, {}), recording_);
  }
  void leave_nested() override {
    std::tie(fold_, seen_, recording_) = outer_.back();
    outer_.pop_back();
  }

 private:
  static std::uintptr_t address(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

  void run(const char* name, std::uint64_t ns) {
    if (recording_) fold_.add({++correlation_, now_, now_ + ns, {.name = name, .code_hash = name}});
    now_ += ns + gap_ns;
  }

  /// Whether less than twice the L2 was read since this data was.
  bool touch(const void* data, std::size_t bytes) {
    std::size_t since = 0;
    auto entry = recent_.begin();
    for (; entry != recent_.end() && entry->first != data; ++entry) since += entry->second;
    const bool found = entry != recent_.end();
    if (found) recent_.erase(entry);
    recent_.emplace_front(data, bytes);
    return found && since < 2 * kL2;
  }

  Gpu gpu_{.name = "Simulated", .l2_bytes = kL2};
  gpu::Memory& host_ = gpu::host_memory();
  gpu::ActivityFold fold_;
  gpu::Launches seen_;
  std::deque<std::pair<const void*, std::size_t>> recent_;
  std::uint64_t now_ = 1;
  std::uint64_t start_ = 0;
  std::uint64_t stop_ = 0;
  std::uint32_t correlation_ = 0;
  std::map<std::uintptr_t, std::size_t> sizes_;
  std::vector<std::tuple<gpu::ActivityFold, gpu::Launches, bool>> outer_;
  std::uint64_t write_back_ns_ = 0;
  bool attached_ = true;
  bool recording_ = false;
  bool closed_ = false;
  bool timed_out_ = false;
};

}  // namespace warpwatch
