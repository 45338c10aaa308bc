#include "gpu/inject/agent.hpp"

#include <csignal>
#include <fstream>
#include <memory>
#include <thread>

#include "core/model/error.hpp"
#include "gpu/device/cuda/libraries.hpp"
#include "gpu/device/cuda/properties.hpp"
#include "gpu/inject/activities.hpp"
#include "gpu/inject/launch_counter.hpp"
#include "gpu/inject/pc_sampler.hpp"
#include "gpu/inject/process_state.hpp"

namespace warpwatch::inject {
namespace {

using namespace gpu;

constexpr auto kFlushPeriod = std::chrono::milliseconds(100);
/// A call that does nothing, whose callback tells its number.
constexpr auto kMarkerCall = CUPTI_DRIVER_TRACE_CBID_cuCtxGetCacheConfig;

/// Holds CUPTI for one process, and keeps the process's file in the spool up to date.
class Agent {
 public:
  static inline Agent* instance = nullptr;

  explicit Agent(ProcessState& process_state)
      : state_(process_state),
        stem_(process_state.trace_options.spool /
              fmt::format("{}-{}", trace_data::timestamp(), getpid())) {}

  void start() {
    state_.attempt([&] { attach(); });
    save(!state_.attached);
    if (!state_.attached) return;
    std::atexit([] {
      // The child of a fork inherits this handler, but not CUDA.
      if (ProcessState::get()->attached) instance->flush(true);
    });
    // The program's signals must go to the program's threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    state_.attempt([&] { std::thread([this] { keep_flushing(); }).detach(); });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  std::uint32_t mark() {
    // No CUDA call has a callback until the program uses NVTX, and then only this one.
    std::call_once(marking_, [&] {
      CUPTI(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, kMarkerCall);
    });
    CUfunc_cache unused{};
    if (!finished_) CU_TRY(cuCtxGetCacheConfig, &unused);
    return marked;
  }

 private:
  static inline thread_local std::uint32_t marked = 0;

  void attach() {
    // By CUPTI's custom, whoever subscribes first has it, and other profilers keep away.
    CUPTI(cuptiSubscribe, &subscriber_, on_callback, nullptr);
    for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                          CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                          CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
      CUPTI(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
    }
    CUPTI_TRY(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_STATE,
              CUPTI_CBID_STATE_FATAL_ERROR);
    if (auto request = trace_data::CountingRequest::load(state_.trace_options.spool)) {
      counter_.emplace(*std::move(request));
      CUPTI(cuptiEnableDomain, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API);
    } else {
      start_activities(state_.trace_options.graphs);
    }
    state_.attached = true;
  }

  static void on_callback(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) noexcept {
    auto& process_state = *ProcessState::get();
    if (!process_state.attached) return;
    if (!instance->counter_)
      process_state.attempt([&] { process_state.names.on_callback(domain, id, data); });
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      const auto& call = *static_cast<const CUpti_CallbackData*>(data);
      marked = call.correlationId;
      if (instance->counter_) process_state.attempt([&] { instance->counter_->on_call(id, call); });
    } else if (domain == CUPTI_CB_DOMAIN_STATE) {
      const char* why = static_cast<const CUpti_StateData*>(data)->notification.message;
      process_state.note_failure(
          fmt::format("CUPTI gave up: {}", why != nullptr ? why : "no reason"));
    } else if (!instance->finished_) {
      process_state.attempt(
          [&] { instance->on_resource(id, *static_cast<const CUpti_ResourceData*>(data)); });
    }
  }

  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
      const auto& module = *static_cast<CUpti_ModuleResourceData*>(resource.resourceDescriptor);
      add_module({module.pCubin, module.cubinSize});
      if (unloaded_.exchange(false)) drain_sampler(resource.context);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
      unloaded_ = true;
      state_.names.listen(subscriber_, true);
      drain_sampler(resource.context);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
      add_context(resource.context);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
      if (const auto sampler = take_sampler(resource.context)) sampler->stop();
      if (counter_) counter_->forget(resource.context);
    }
  }

  /// A new module may get an unloaded one's addresses, so cupti_pcsampling.h requires a flush in
  /// between. The second, at that load, takes the samples that the GPU still held at the first.
  void drain_sampler(CUcontext context) {
    const std::scoped_lock lock(sampling_);
    if (const auto found = samplers_.find(context); found != samplers_.end())
      found->second->drain();
  }

  void add_module(std::string_view image) {
    if (counter_) return;
    if (state_.trace_options.period_log2 == 0) {
      auto code = read_cubin(image);
      const std::scoped_lock lock(state_.mutex);
      state_.collector.add_code(std::move(code));
    } else {
      const auto number = cubin_number(image);
      const std::scoped_lock lock(state_.mutex);
      state_.samples.add_module(number, image);
    }
  }

  void add_context(CUcontext context) {
    std::uint32_t device = 0;
    CUPTI(cuptiGetDeviceId, context, &device);
    device_ = static_cast<CUdevice>(device);
    const trace_data::TraceData described{.gpu = describe_device(device_)};
    {
      const std::scoped_lock lock(state_.mutex);
      state_.facts.merge(described);
    }
    if (state_.trace_options.period_log2 == 0) return;
    auto sampler = std::make_unique<PcSampler>(context, state_.trace_options.period_log2);
    const std::scoped_lock lock(sampling_);
    samplers_[context] = std::move(sampler);
  }

  std::unique_ptr<PcSampler> take_sampler(CUcontext context) {
    const std::scoped_lock lock(sampling_);
    auto entry = samplers_.extract(context);
    return entry ? std::move(entry.mapped()) : nullptr;
  }

  void keep_flushing() {
    std::chrono::nanoseconds pause = kFlushPeriod;
    while (!finished_) {
      std::this_thread::sleep_for(pause);
      // However much there is to save, that takes a tenth of one core at most.
      pause = std::max<std::chrono::nanoseconds>(kFlushPeriod, 10 * flush(false));
    }
  }

  /// Gives the time that saving took.
  std::chrono::nanoseconds flush(bool last) {
    const std::scoped_lock lock(flushing_);
    if (finished_.exchange(last || finished_)) return {};
    {
      const std::scoped_lock samplers(sampling_);
      for (const auto& entry : samplers_) {
        state_.attempt([&] { last ? entry.second->stop() : entry.second->drain(); });
      }
    }
    if (!counter_) state_.attempt([&] { flush_activities(last); });
    if (counter_ && last) state_.attempt([&] { counter_->finish(); });
    const auto began = std::chrono::steady_clock::now();
    if (state_.changed.exchange(false) || last) save(last);
    return std::chrono::steady_clock::now() - began;
  }

  void save(bool last) {
    state_.attempt([&] {
      std::unique_lock lock(state_.mutex);
      auto snapshot = state_.collector.snapshot();
      auto& all = snapshot.sums;
      all.merge(state_.facts);
      if (const int period = state_.trace_options.period_log2; period != 0 && all.gpu) {
        all.profile.period = std::uint64_t{1} << period;
        all.profile.kernels = state_.samples.kernels(
            static_cast<double>(all.profile.period) /
            std::max(1.0, 1e6 * all.gpu->max_sm_mhz * all.gpu->multiprocessors));
      }
      const auto events = state_.collector.take_events();
      lock.unlock();

      snapshot.add_extents();
      all.unfinished = last ? 0 : 1;
      add_occupancy(all);
      trace_data::save(all, stem_ + trace_data::kRecordingExtension);
      if (events.empty()) return;
      std::ofstream file(stem_ + trace_data::kEventsExtension, std::ios::app);
      if (!(file << events << std::flush)) throw Error("the timeline could not be saved in full");
    });
  }

  void add_occupancy(trace_data::TraceData& all) const {
    try {
      for (auto& [id, recorded] : all.cases) {
        auto& kernel = recorded.kernel;
        if (kernel.block[0] > 0) kernel.occupancy = occupancy(device_, kernel);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver has shut down.
    }
  }

  ProcessState& state_;
  std::string stem_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<CUdevice> device_ = 0;
  std::once_flag marking_;
  std::mutex flushing_;
  std::atomic<bool> finished_ = false;
  std::mutex sampling_;
  std::map<CUcontext, std::unique_ptr<PcSampler>> samplers_;
  std::atomic<bool> unloaded_ = false;  ///< A module was, and none has been loaded since.
  std::optional<LaunchCounter>
      counter_;  ///< If the process reads counters, it records nothing else.
};

}  // namespace

std::uint32_t latest_call() { return ProcessState::get()->attached ? Agent::instance->mark() : 0; }

}  // namespace warpwatch::inject

/// The driver calls this from cuInit, having found it through CUDA_INJECTION64_PATH.
extern "C" int InitializeInjection() noexcept {
  using namespace warpwatch::inject;
  auto* process_state = ProcessState::get();
  if (process_state != nullptr && Agent::instance == nullptr) {
    process_state->attempt([&] {
      Agent::instance = std::make_unique<Agent>(*process_state).release();
      Agent::instance->start();
    });
  }
  return 1;
}
