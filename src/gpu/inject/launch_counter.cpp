#include "gpu/inject/launch_counter.hpp"

#include <algorithm>

#include "gpu/device/cuda/libraries.hpp"
#include "gpu/inject/process_state.hpp"

namespace warpwatch::inject {
namespace {

using namespace gpu;

struct LaunchCall {
  trace_data::KernelLaunch launch;
  CUstream stream;
};

/// cuLaunchKernel's parameters and CUlaunchConfig name these members alike.
template <class Config>
LaunchCall launch_from(const char* name, const Config& c) {
  const auto extent = [](unsigned x, unsigned y, unsigned z) {
    return std::array{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  };
  return {{name, extent(c.gridDimX, c.gridDimY, c.gridDimZ),
           extent(c.blockDimX, c.blockDimY, c.blockDimZ)},
          c.hStream};
}

LaunchCall read_launch(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const bool extended = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
                        id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz;
  // A cooperative launch begins with the same parameters as a plain one.
  return extended ? launch_from(
                        call.symbolName,
                        *static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->config)
                  : launch_from(call.symbolName,
                                *static_cast<const cuLaunchKernel_params*>(call.functionParams));
}

/// Such a launch only adds a node to a graph. The null stream can be captured only if it stands for
/// the thread's own, so that is the one to ask about.
bool is_captured(CUstream stream) {
  auto status = CU_STREAM_CAPTURE_STATUS_NONE;
  return CU_TRY(cuStreamIsCapturing, stream != nullptr ? stream : CU_STREAM_PER_THREAD, &status) !=
             CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// These run kernels that we don't see, or cannot bear a reading.
bool ends_reading(std::string_view function) {
  constexpr std::array kParts{"Launch", "BeginCapture", "Memset", "Memcpy", "Unload"};
  return std::ranges::any_of(kParts,
                             [&](auto part) { return function.find(part) != function.npos; });
}

}  // namespace

void LaunchCounter::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  // CUPTI's own work between the two ends may launch kernels too.
  static thread_local int depth = 0;
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  const int before = std::exchange(depth, std::max(0, depth + (entering ? 1 : -1)));
  if (before != (entering ? 0 : 1)) return;
  if (std::ranges::count(kLaunchCalls, id) == 0) {
    if (entering && ends_reading(call.functionName)) finish();
  } else if (entering) {
    held_ = std::unique_lock(launching_);
    if (!failed_) begin_launch(id, call);
  } else {
    const auto lock = std::move(held_);
    if (!reading_) return;
    if (*static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) {
      reading_->launches.pop_back();
    }
    if (reading_->launches.size() == reading_->most) finish();
  }
}

void LaunchCounter::begin_launch(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (call.symbolName == nullptr || call.context == nullptr) return finish();
  auto [launch, stream] = read_launch(id, call);
  const auto names = is_captured(stream) ? std::vector<std::string>() : plan_.counters_for(launch);
  if (reading_ && (reading_->context != call.context || reading_->names != names)) finish();
  if (names.empty()) return;
  if (!reading_) {
    const auto most = plan_.most_in_a_reading(names);
    failed_ = true;
    readers_.try_emplace(call.context, call.context).first->second.start(names, most);
    failed_ = false;
    reading_ = {call.context, names, most};
  }
  reading_->launches.push_back(std::move(launch));
}

void LaunchCounter::finish() {
  const std::scoped_lock counting(launching_);
  const auto reading = std::exchange(reading_, std::nullopt);
  if (!reading) return;
  failed_ = true;
  const auto each = readers_.at(reading->context).stop(reading->launches.size());
  failed_ = false;
  auto& process = *ProcessState::get();
  const std::scoped_lock lock(process.mutex);
  for (std::size_t i = 0; i < each.size(); ++i) {
    const auto& [name, grid, block] = reading->launches[i];
    auto& known = process.facts.counted[{demangle(name), grid, block}];
    for (const auto& [counter, value] : each[i]) known[counter] = value;
  }
  process.changed = true;
}

void LaunchCounter::forget(CUcontext context) {
  const std::scoped_lock lock(launching_);
  finish();
  readers_.erase(context);
}

}  // namespace warpwatch::inject
