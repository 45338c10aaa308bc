#include "gpu/inject/counter_reader.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "core/model/error.hpp"
#include "gpu/device/cuda/libraries.hpp"
#include "gpu/device/cuda/properties.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

// Calls a function of CUPTI's profilers with a struct of parameters, and gives that back filled in.
#define PROFILER(function, Params, ...)                             \
  [&] {                                                             \
    Params params{.structSize = Params##_STRUCT_SIZE, __VA_ARGS__}; \
    CUPTI(function, &params);                                       \
    return params;                                                  \
  }()

namespace warpwatch::inject {

using namespace gpu;
using Image = std::vector<std::uint8_t>;

namespace {

/// Asking takes 0.16 s, so this is empty where CUPTI knows the counters from the chip's name: on a
/// whole GPU that is older than it.
Image available_counters(CUcontext context, CUdevice device, std::string_view chip) {
  const auto known =
      PROFILER(cuptiProfilerHostGetSupportedChips, CUpti_Profiler_Host_GetSupportedChips_Params);
  const bool is_slice = describe_device(device).name.find("MIG") != std::string::npos;
  if (!is_slice && std::count(known.ppChipNames, known.ppChipNames + known.numChips, chip) > 0)
    return {};
  Image available;
  available.resize(PROFILER(cuptiProfilerGetCounterAvailability,
                            CUpti_Profiler_GetCounterAvailability_Params, .ctx = context)
                       .counterAvailabilityImageSize);
  PROFILER(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
           .ctx = context, .counterAvailabilityImageSize = available.size(),
           .pCounterAvailabilityImage = available.data());
  return available;
}

/// A reading may be ended from another context's launch, or by a thread that has none.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) : own_(context) {
    CU(cuCtxGetCurrent, &before_);
    if (before_ != own_) CU(cuCtxSetCurrent, own_);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    if (before_ != own_) CU_TRY(cuCtxSetCurrent, before_);
  }

 private:
  CUcontext own_;
  CUcontext before_ = nullptr;
};

}  // namespace

/// Some counters, and how the hardware is set up to count them.
class CounterSet {
 public:
  CounterSet(const char* chip, const Image& available, const std::vector<std::string>& wanted)
      : host_(PROFILER(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                       .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                       .pCounterAvailabilityImage = available.empty() ? nullptr : available.data())
                  .pHostObject) {
    for (const auto& name : wanted) {
      CUpti_Profiler_Host_GetMetricProperties_Params known{
          CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE, nullptr, host_, name.c_str()};
      if (CUPTI_TRY(cuptiProfilerHostGetMetricProperties, &known) == CUPTI_SUCCESS) {
        names.push_back(name.c_str());
      }
    }
    if (names.empty()) return;
    // All in one call: counters that are added apart never share a pass.
    PROFILER(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
             .pHostObject = host_, .ppMetricNames = names.data(), .numMetrics = names.size());
    config.resize(PROFILER(cuptiProfilerHostGetConfigImageSize,
                           CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_)
                      .configImageSize);
    PROFILER(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
             .pHostObject = host_, .configImageSize = config.size(), .pConfigImage = config.data());
    passes = PROFILER(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params,
                      .configImageSize = config.size(), .pConfigImage = config.data())
                 .numOfPasses;
  }

  Counters evaluate(const Image& data, std::size_t launch) {
    std::vector<double> values(names.size());
    PROFILER(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
             .pHostObject = host_, .pCounterDataImage = data.data(),
             .counterDataImageSize = data.size(), .rangeIndex = launch,
             .ppMetricNames = names.data(), .numMetrics = names.size(),
             .pMetricValues = values.data());
    Counters counters;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (std::isfinite(values[i]) && values[i] >= 0) counters[names[i]] = values[i];
    }
    return counters;
  }

  std::vector<const char*> names;  ///< They point into the constructor's `wanted`.
  Image config;
  std::size_t passes = 0;

 private:
  CUpti_Profiler_Host_Object* host_;  ///< It lasts as long as the process.
};

/// A context's range profiler, for one CounterSet. CUPTI accepts another configuration, but goes on
/// counting by the first until it is disabled. Starting anew takes 0.15 s.
class RangeProfiler {
 public:
  RangeProfiler(CUcontext context, const CounterSet& counted)
      : set(&counted),
        object(PROFILER(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context)
                   .pRangeProfilerObject) {}
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;
  ~RangeProfiler() {
    CUpti_RangeProfiler_Disable_Params disable{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                               nullptr, object};
    CUPTI_TRY(cuptiRangeProfilerDisable, &disable);
  }

  const CounterSet* set;
  CUpti_RangeProfiler_Object* object;
};

struct CounterReader::State {
  CUcontext context = nullptr;
  const char* chip = nullptr;
  Image available;
  std::map<std::vector<std::string>, std::unique_ptr<CounterSet>> sets;
  CounterSet* started = nullptr;
  Image data;
  std::optional<RangeProfiler> profiler;
};

CounterReader::CounterReader(CUcontext context) : state_(std::make_unique<State>()) {
  auto& own = *state_;
  if (find_function<void()>(cupti_library, "cuptiRangeProfilerEnable") == nullptr) {
    throw Error("counters need the CUPTI of CUDA 12.6 or later");
  }
  PROFILER(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  std::uint32_t device = 0;
  CUPTI(cuptiGetDeviceId, context, &device);
  own.chip =
      PROFILER(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = device)
          .pChipName;
  own.available = available_counters(context, static_cast<CUdevice>(device), own.chip);
  own.context = context;
}

CounterReader::~CounterReader() = default;

void CounterReader::start(const std::vector<std::string>& names, std::uint16_t most) {
  auto& own = *state_;
  const auto entry = own.sets.try_emplace(names).first;
  if (!entry->second)
    entry->second = std::make_unique<CounterSet>(own.chip, own.available, entry->first);
  auto& set = *entry->second;
  if (set.names.empty()) return;
  if (!own.profiler || own.profiler->set != &set) {
    own.profiler.emplace(own.context, set);
    own.data.resize(PROFILER(cuptiRangeProfilerGetCounterDataSize,
                             CUpti_RangeProfiler_GetCounterDataSize_Params,
                             .pRangeProfilerObject = own.profiler->object,
                             .pMetricNames = set.names.data(), .numMetrics = set.names.size(),
                             .maxNumOfRanges = most, .maxNumRangeTreeNodes = most)
                        .counterDataSize);
  }
  PROFILER(cuptiRangeProfilerCounterDataImageInitialize,
           CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
           .pRangeProfilerObject = own.profiler->object, .counterDataSize = own.data.size(),
           .pCounterData = own.data.data());
  // To replay a kernel, CUPTI saves the GPU's memory. One pass needs none of that.
  const auto replay = set.passes == 1 ? CUPTI_UserReplay : CUPTI_KernelReplay;
  PROFILER(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
           .pRangeProfilerObject = own.profiler->object, .configSize = set.config.size(),
           .pConfig = set.config.data(), .counterDataImageSize = own.data.size(),
           .pCounterDataImage = own.data.data(), .range = CUPTI_AutoRange, .replayMode = replay,
           .maxRangesPerPass = most, .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0,
           .targetNestingLevel = 1);
  PROFILER(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
           .pRangeProfilerObject = own.profiler->object);
  own.started = &set;
}

std::vector<Counters> CounterReader::stop(std::size_t launches) {
  std::vector<Counters> each(launches);
  auto& own = *state_;
  auto* set = std::exchange(own.started, nullptr);
  if (set == nullptr) return each;
  const CurrentContext current(own.context);
  const auto stopped = PROFILER(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                                .pRangeProfilerObject = own.profiler->object);
  PROFILER(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
           .pRangeProfilerObject = own.profiler->object);
  const auto info =
      PROFILER(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
               .pCounterDataImage = own.data.data(), .counterDataImageSize = own.data.size());
  if (info.numTotalRanges != launches) {
    throw Error("CUPTI counted {} launches in place of {}", info.numTotalRanges, launches);
  }
  if (launches > 0 && stopped.isAllPassSubmitted == 0)
    throw Error("CUPTI left out some passes of the counters");
  for (std::size_t i = 0; i < launches; ++i) each[i] = set->evaluate(own.data, i);
  return each;
}

}  // namespace warpwatch::inject

#undef PROFILER
#else

namespace warpwatch::inject {

struct CounterReader::State {};
CounterReader::CounterReader(CUcontext /*context*/) {
  throw Error("counters need a warpwatch that was built with CUDA 12.6 or later");
}
CounterReader::~CounterReader() = default;
void CounterReader::start(const std::vector<std::string>& /*names*/, std::uint16_t /*most*/) {}
std::vector<Counters> CounterReader::stop(std::size_t /*launches*/) { return {}; }

}  // namespace warpwatch::inject

#endif
