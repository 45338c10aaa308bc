#include <algorithm>

#include "core/model/error.hpp"
#include "core/model/method.hpp"
#include "core/model/metrics.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/os/wait.hpp"
#include "gpu/device/peaks.hpp"
#include "sdk/worker/dirty_share.hpp"
#include "sdk/worker/sampler.hpp"
#include "sdk/worker/stopwatch.hpp"
#include "sdk/worker/work.hpp"

namespace warpwatch::worker {
namespace {

/// A trial can be spoilt by one interruption, so its finding counts only if it comes this often.
constexpr int kTrials = 3;

// Untimed calls are spent only on bodies that are quick enough for the effect to show.
constexpr double kQuickSampleSeconds = 1e-3;
constexpr double kFeelsDirtyCacheSeconds = 40e-6;

// Tensor cores are what reach the power cap. Their kernels keep large tiles in shared memory, and
// must run long enough to outweigh the idle time between samples.
constexpr int kTiledSharedBytes = 48 << 10;
constexpr double kShortestHungrySeconds = 50e-6;

// Rotation is cold enough if it reads at least this share of the flushed time, less the slack. A
// flush also evicts the kernel's code and constants, which costs up to that much.
constexpr double kColdShareOfFlushed = 0.8;
constexpr double kFlushSlackSeconds = 2e-6;

// Events are preferred to CUPTI if they read less than this share of its time, less the slack.
constexpr double kUntracedShare = 0.99;
constexpr double kUntracedSlackSeconds = 0.1e-6;
constexpr double kShortestUntracedSeconds = 7e-6;  // Below this, events are too coarse to tell.
constexpr double kOneTrialSampleSeconds = 200e-6;  // From here on, one sample is steady enough.

constexpr double kMostLateShare = 0.1;  // A trimmed mean hides up to this share of late gates.

class GpuSampler final : public Sampler {
 public:
  GpuSampler(gpu::Device& device, Workload& workload, const detail::Build& build,
             const protocol::Method& asked, SharedOperands* shared_operands, bool compared)
      : device_(device),
        shared_operands_(shared_operands),
        workload_(workload),
        debug_(build.device_debug),
        ring_(shared_operands != nullptr ? shared_operands->ring()
                                         : plan_ring(device, workload, *asked.cache)),
        operands_(device, workload, ring_.copies, device.stream(),
                  shared_operands != nullptr ? &shared_operands->operands() : nullptr),
        checker_(&device, workload, operands_, shared_operands),
        rotation_(device, operands_, ring_),
        stopwatch_(device, workload, operands_, rotation_, probed_) {
    if (auto* tracer = device.tracer()) {
      // A case that skipped itself in the middle of a round has left records behind.
      tracer->take_spans();
      tracer->take_kernels();
      tracer->record(true);
    }
    probed_ = probe_operands(device, workload, operands_, checker_);
    if (compared && device.tracer() != nullptr && !workload.reports_time) {
      work_ = {"", hash_arguments(device, probed_.seen),
               hash_inputs(device, operands_, probed_.watched_call, probed_.memory)};
    }
    if (!workload.reports_time) probe_gate(device, workload, operands_, probed_);
    stopwatch_.keep_gaps();

    device.await_quiet_memory();
    choose_timer(asked);
    const bool wants_graph = method_.timer == Timer::graph;
    stopwatch_.use(wants_graph ? Timer::delayed : *method_.timer, method_.gated);
    if (method_.timer == Timer::cupti && !method_.gated && !method_.host_gaps) {
      stopwatch_.leave_out_host_gaps();
    }
    choose_cache(asked);
    fill_cache();
    if (method_.timer == Timer::cupti) choose_tracing(asked.traced);
    if (wants_graph && !stopwatch_.use(Timer::graph, true)) {
      fall_back(Timer::delayed, "the body cannot be captured in a graph");
    }

    sample_seconds_ = probed_.call_seconds;
    if (sample_seconds_ < kQuickSampleSeconds || method_.timer == Timer::graph) {
      stopwatch_.rehearse();
      sample_seconds_ = stopwatch_.sample_seconds();
    }
    end_turn();
  }

  [[nodiscard]] protocol::Opened opened() const override {
    const bool tiled = std::ranges::any_of(
        probed_.traced.kernels, [](const Kernel& k) { return k.shared_bytes > kTiledSharedBytes; });
    const auto ordinary_peak = gpu::peak_flops(device_.info(), Precision::fp32);
    const bool dense =
        ordinary_peak && workload_.flops.value_or(0) / probed_.stream_seconds > *ordinary_peak / 2;
    const auto now = device_.conditions();
    return {.method = method_,
            .sample_seconds = sample_seconds_,
            .power_hungry = (tiled || dense) && probed_.stream_seconds > kShortestHungrySeconds,
            .warm = now && now->throttling.empty() && now->sm_mhz_min >= device_.info().max_sm_mhz,
            .repeatable = method_.timer == Timer::cupti &&
                          (stopwatch_.keeps_gaps() || !probed_.has_several_launches()),
            .timing = workload_.reports_time ? std::uint8_t{0} : kGpuTimingRevision};
  }

  protocol::Round round(const protocol::TimeRound& request) override {
    if (!request.warm_up) checker_.before_round(sample_seconds_);
    begin_turn();
    // Since the last round the GPU has idled, or served a rival. An untimed call wakes it.
    if (sample_seconds_ < protocol::kFeelsIdlingSeconds || method_.cache == Cache::hot)
      stopwatch_.pass(1);
    for (int tries = 0; tries < kTrials; ++tries) {
      auto round = stopwatch_.time(request.samples, !request.warm_up);
      round.conditions = device_.conditions();
      if (round.samples.empty()) continue;
      round.host = host_times(request.host_samples);
      if (!request.warm_up) rounds_.push_back(stats::trimmed_mean(round.samples));
      end_turn();
      return round;
    }
    throw Error(
        "CUPTI gave no usable record: either the body has stopped launching work, or use --timer "
        "delayed");
  }

  protocol::Closed close() override {
    begin_turn();
    // A case that was never timed has records left, which must not outlive its graphs and modules.
    if (auto* tracer = device_.tracer()) tracer->take_spans();
    const auto summary = summarize_kernels();
    end_turn();
    checker_.after_last_round(summary.kernels);
    if (summary.bad_records + summary.dropped_records > 0) {
      warn(warn::kRecords,
           "CUPTI dropped {} records and gave {} with impossible times. Check the result with "
           "--timer delayed.",
           summary.dropped_records, summary.bad_records);
    }
    if (debug_ || summary.debug_code) {
      warn(warn::kDebugBuild,
           "the kernels were compiled with -G, which turns optimisation off. Use -lineinfo "
           "instead.");
    }
    if (stopwatch_.late_share() > kMostLateShare) {
      warn(
          warn::kLateGate,
          "the host often failed to queue a call before its gate timed out, so those times include "
          "host gaps. Check that the body never synchronizes, and that the CPU is not overloaded.");
    }
    return {.peak_flops = gpu::peak_flops(device_.info(), workload_.precision),
            .kernels = summary.kernels,
            .metrics = memory_metric(),
            .warnings = warnings_,
            .work = work_of(summary.kernels),
            .gaps = gaps_};
  }

 private:
  template <class... Args>
  void warn(OwnWarning kind, fmt::format_string<Args...> text, Args&&... args) {
    warnings_.push_back({kind, fmt::format(text, std::forward<Args>(args)...)});
  }

  std::vector<double> host_times(int samples) {
    if (samples == 0 || workload_.reports_time) return {};
    // The first call after tracing is turned off is slow.
    const int untimed = sample_seconds_ < protocol::kFeelsIdlingSeconds ? 1 : 0;
    auto times = stopwatch_.host_times(untimed + samples);
    times.erase(times.begin(), times.begin() + untimed);
    return times;
  }

  [[nodiscard]] std::optional<Work> work_of(const std::vector<Kernel>& kernels) const {
    const auto hash = hash_kernels(kernels);
    if (!work_ || !hash) return std::nullopt;
    return Work{*hash, work_->arguments, work_->inputs};
  }

  [[nodiscard]] std::vector<Result> memory_metric() const {
    if (!probed_.memory.peak || workload_.reports_time) return {};
    return {{.id = {"", kDeviceMemory},
             .metric = kDeviceMemory,
             .unit = "B",
             .value = static_cast<double>(*probed_.memory.peak),
             .exact = true}};
  }

  /// Rivals have one tracer and one ring between them, so each turn takes these over.
  void begin_turn() {
    stopwatch_.resume();
    if (shared_operands_ == nullptr) return;
    // A graph is a whole lap, and must begin at the lap's beginning.
    rotation_.go_on_from(method_.timer == Timer::graph ? 0 : shared_operands_->position);
  }

  void end_turn() {
    if (shared_operands_ == nullptr) return;
    if (auto* tracer = device_.tracer()) tracer->take_spans();
    shared_operands_->position = rotation_.position();
    if (method_.timer != Timer::cupti) return;
    auto turn = device_.tracer()->take_kernels();
    turns_.bad_records += turn.bad_records;
    turns_.dropped_records += turn.dropped_records;
    turns_.debug_code |= turn.debug_code;
    if (!turn.kernels.empty()) turns_.kernels = std::move(turn.kernels);
  }

  void fall_back(Timer timer, std::string_view why) {
    method_.timer = timer;
    warn(warn::kTimer, "timed with {}, since {}.", name_of(timer), why);
  }

  void choose_timer(const protocol::Method& asked) {
    method_.timer = asked.timer == Timer::automatic ? Timer::cupti : asked.timer;
    if (workload_.reports_time) {
      method_.timer = Timer::manual;
    } else if (method_.timer == Timer::manual) {
      throw Error("with Timer::manual, the body must return a std::chrono duration");
    }
    const auto is = [&](auto... timers) { return ((method_.timer == timers) || ...); };
    if (is(Timer::cupti) && device_.tracer() == nullptr) {
      fall_back(Timer::delayed, fmt::format("CUPTI is unavailable ({}), which adds about 3 µs. Set "
                                            "CUDA_HOME, or stop the other profiler",
                                            device_.why_no_tracer()));
    }
    if (is(Timer::events, Timer::delayed, Timer::graph) && probed_.leaves_stream) {
      fall_back(Timer::host,
                "events would miss work on a stream that the body doesn't join to call.stream");
    }
    method_.gated = is(Timer::cupti, Timer::delayed, Timer::graph) && asked.gated;
    // A rival that is timed by events can then only be matched by giving up the gate.
    if (asked.traced == false && probed_.leaves_stream) method_.gated = false;
    if (method_.gated && !probed_.why_no_gate.empty()) {
      method_.gated = false;
      warn(warn::kUngated,
           "the body cannot be gated: {}. So its time {} the host's gaps between launches, and "
           "wall_time has all its host work.",
           probed_.why_no_gate,
           is(Timer::cupti) && !asked.host_gaps ? "is found by cutting out" : "includes");
    }
    method_.host_gaps = !method_.gated && (asked.host_gaps || !is(Timer::cupti));
    if (is(Timer::delayed, Timer::graph) && !method_.gated) method_.timer = Timer::events;
  }

  void use_cache(Cache mode) {
    rotation_.use(mode, method_.dirty.value_or(0));
    operands_.kept = mode == Cache::rotate
                         ? plan_keeping(ring_, probed_.memory, device_.info().l2_bytes)
                         : Kept();
  }

  void choose_cache(const protocol::Method& method) {
    const auto asked = *method.cache;
    method_.cache = asked;
    if (asked == Cache::cold) {
      method_.cache = probed_.memory.why_not_rotate.empty() && rotation_is_cold() ? Cache::rotate
                                                                                  : Cache::flush;
    } else if (asked == Cache::rotate && ring_.copies == 1) {
      method_.cache = Cache::flush;
    } else if (asked == Cache::rotate && !probed_.memory.why_not_rotate.empty()) {
      warn(warn::kNotCold, "rotation may leave this body's data in L2: {}. Use --cache cold.",
           probed_.memory.why_not_rotate);
    }
    if (method_.cache == Cache::flush) {
      use_cache(Cache::hot);
      method_.dirty =
          method.dirty ? *method.dirty : dirty_share(device_, workload_, operands_, probed_);
    }
    use_cache(*method_.cache);
  }

  /// A body that touches a sliver of its buffers, or reaches other data through a pointer that it
  /// reads on the device, stays hot however they rotate. Then it is much slower after a flush.
  bool rotation_is_cold() {
    const auto flush_then_hot = [&](int i) { use_cache(i == 0 ? Cache::flush : Cache::hot); };
    for (int tries = 0; tries < kTrials; ++tries) {
      const auto times = stopwatch_.time(2, false, flush_then_hot).samples;
      if (times.size() < 2) continue;
      const double cold_enough = kColdShareOfFlushed * times[0] - kFlushSlackSeconds;
      // Where the cache hardly matters, a lap is not worth its time.
      if (times[1] >= cold_enough) return true;
      use_cache(Cache::rotate);
      stopwatch_.pass(ring_.copies);
      if (fastest(1) >= cold_enough) return true;
    }
    return false;
  }

  void choose_tracing(std::optional<bool> asked) {
    const bool events_work = method_.gated && !probed_.leaves_stream;
    method_.traced = !events_work || (asked ? *asked : !tracing_slows());
    if (*method_.traced) {
      stopwatch_.use(Timer::cupti, method_.gated);
    } else {
      stopwatch_.use_untraced();
    }
  }

  /// CUPTI adds a prologue to every warp, which can cost a kernel of short threads a tenth of its
  /// time, and it holds up each node of a graph. Both readings can only be too high, so the lower
  /// is the truer.
  bool tracing_slows() {
    // How long it holds up the nodes changes from round to round, so one trial would mislead.
    if (probed_.seen.has_graph && probed_.has_several_launches()) return true;
    if (probed_.stream_seconds < kShortestUntracedSeconds) return false;
    for (int tries = 0; tries < kTrials; ++tries) {
      const int samples = probed_.stream_seconds < kOneTrialSampleSeconds ? 3 : 1;
      stopwatch_.use_untraced(true);
      const double untraced = fastest(samples);
      stopwatch_.use(Timer::cupti, true);
      if (untraced > kUntracedShare * fastest(samples) - kUntracedSlackSeconds) return false;
    }
    return true;
  }

  double fastest(int samples) {
    const auto round = stopwatch_.time(samples, false);
    return round.samples.empty() ? os::kForever : std::ranges::min(round.samples);
  }

  gpu::KernelSummary summarize_kernels() {
    // Other timers turn tracing off, so their kernels are those of the first calls.
    if (method_.timer != Timer::cupti) return probed_.traced;
    gaps_ = stopwatch_.gaps();
    if (*method_.traced)
      return shared_operands_ != nullptr ? turns_ : device_.tracer()->take_kernels();
    // A few traced calls give each kernel's share of the untraced time.
    stopwatch_.use(Timer::cupti, true);
    std::vector<double> traced;
    const bool quick = sample_seconds_ < kQuickSampleSeconds;
    for (int i = 0; i < (quick && stopwatch_.keeps_gaps() ? kTrials : 1); ++i) {
      std::ranges::copy(stopwatch_.time(quick ? 4 : 1, true).samples, std::back_inserter(traced));
    }
    auto summary = device_.tracer()->take_kernels();
    if (traced.empty() || rounds_.empty()) return summary;
    for (auto& kernel : summary.kernels) kernel.time *= stats::mean(rounds_) / stats::mean(traced);
    // Tracing may have widened the gaps, so they are at most what the kernels leave.
    if (gaps_ = stopwatch_.gaps(); gaps_) {
      const double busy = stats::trimmed_mean(traced) - gaps_->seconds;
      gaps_->seconds = std::clamp(stats::mean(rounds_) - busy, 0.0, gaps_->seconds);
    }
    return summary;
  }

  /// A lap leaves L2 full of other calls' dirty lines, as it will be from then on. That adds some
  /// 0.2 µs, which a long call doesn't feel; but what was prepared is slow in its first use.
  void fill_cache() {
    if (workload_.prepares.empty() && probed_.stream_seconds > kFeelsDirtyCacheSeconds) return;
    stopwatch_.pass(rotation_.lap());
  }

  gpu::Device& device_;
  SharedOperands* shared_operands_;
  const Workload& workload_;
  bool debug_;
  Ring ring_;
  Operands operands_;
  Checker checker_;
  Rotation rotation_;
  ProbeResult probed_;
  Stopwatch stopwatch_;
  protocol::Method method_;
  std::optional<Work> work_;  // Without its kernels.
  std::optional<Gaps> gaps_;
  double sample_seconds_ = 0;
  std::vector<double> rounds_;  // The times of those that were kept.
  gpu::KernelSummary turns_;    // A rival's records, with the kernels of its last turn.
  std::vector<Warning> warnings_;
};

}  // namespace

std::unique_ptr<Sampler> gpu_sampler(gpu::Device& device, Workload& workload,
                                     const detail::Build& build, const protocol::Method& asked,
                                     SharedOperands* shared_operands, bool compared) {
  return std::make_unique<GpuSampler>(device, workload, build, asked, shared_operands, compared);
}

}  // namespace warpwatch::worker
