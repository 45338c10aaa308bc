#include "inject/thinning.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpwatch::inject {
namespace {

using namespace gpu;

/// With fewer, the prologues cost less than turning the tracing off and on again: some 10 µs.
constexpr double kFewestThreads = 32 << 20;
/// This many of a shape are traced, and then one in as many.
constexpr int kTraced = 8;

constexpr std::array kLaunches{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};
constexpr std::array kGraphCalls{CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
                                 CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
                                 CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
                                 CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                 CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz};

recording::Shape shape_of(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const auto shape = [&](const auto& l) {
    const auto sizes = [](auto... each) { return std::array{static_cast<int>(each)...}; };
    return recording::Shape{.grid = sizes(l.gridDimX, l.gridDimY, l.gridDimZ),
                            .block = sizes(l.blockDimX, l.blockDimY, l.blockDimZ)};
  };
  if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto* config = static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->config;
    return config != nullptr ? shape(*config) : recording::Shape{};
  }
  // The others begin with the same parameters.
  return shape(*static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams));
}

double product(const std::array<int, 3>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies());
}

}  // namespace

Thinning::Thinning(Notebook& notebook, CUpti_SubscriberHandle subscriber) : notebook_(notebook) {
  for (const auto& ids : {kLaunches, kGraphCalls}) {
    for (const auto id : ids) {
      CUPTI(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
  }
}

void Thinning::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  static thread_local std::optional<recording::Shape> skipped;
  const std::scoped_lock lock(mutex_);
  trace(true);
  if (call.callbackSite == CUPTI_API_EXIT) {
    launching_ = false;
    auto shape = std::exchange(skipped, std::nullopt);
    if (!shape || *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) return;
    const std::scoped_lock notes(notebook_.mutex);
    notebook_.recorder.add_untraced(*shape);
    notebook_.changed = true;
    return;
  }
  ended_ |= std::exchange(launching_, true) || std::ranges::count(kGraphCalls, id) > 0;
  if (ended_) return;
  auto shape = shape_of(id, call);
  if (product(shape.grid) * product(shape.block) < kFewestThreads) return;
  shape.name = call.symbolName != nullptr ? call.symbolName : "";
  if (!may_skip(shape)) return;
  trace(false);
  skipped = shape;
}

bool Thinning::may_skip(const recording::Shape& shape) {
  if (shape.name.empty() || seen_.size() >= recording::Recorder::kMostShapes) return false;
  int& traced = seen_[{std::string(shape.name), shape.grid, shape.block}];
  if (traced < kTraced) {
    ++traced;
    return false;
  }
  // By chance, so as not to fall in step with the guest's loop.
  return std::bernoulli_distribution(1 - 1.0 / kTraced)(random_);
}

void Thinning::trace(bool on) {
  if (on == tracing_) return;
  if (on) {
    CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  } else {
    CUPTI(cuptiActivityDisable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  }
  tracing_ = on;
}

}  // namespace warpwatch::inject
