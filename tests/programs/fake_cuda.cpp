// The driver and CUPTI, as far as the injected library uses them. A program loads this, and says
// through the fake_* functions what its GPU did.
#include <cupti.h>
#include <cupti_pcsampling.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <string>

namespace {

union Record {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
};

struct Sample {
  std::uint64_t cubin;
  char* function;
  std::uint32_t count;
};

struct FakeGpu {
  CUpti_CallbackFunc subscriber = nullptr;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::atomic<std::uint32_t> calls = 0;
  bool watches_launches = false;
  std::uint64_t clock = 1;
  std::uint64_t cubin = 0;  ///< The number of the latest to be loaded.
  std::deque<std::string> names;
  const char* last_name = nullptr;
  const char* stale_name = nullptr;
  std::mutex mutex;
  std::deque<Record> records;
  std::deque<Sample> samples;
};

/// Never destroyed, since the last flush comes from an exit handler.
FakeGpu& gpu = *new FakeGpu;

template <class Activity>
void finish(Activity activity, std::uint64_t nanoseconds) {
  const std::scoped_lock lock(gpu.mutex);
  activity.start = gpu.clock;
  activity.end = gpu.clock += nanoseconds;
  activity.correlationId = ++gpu.calls;
  std::memcpy(&gpu.records.emplace_back(), &activity, sizeof activity);
}

/// The program's own copy may be gone by the last flush.
char* lasting(const char* name) { return gpu.names.emplace_back(name).data(); }

std::uint64_t crc_of(std::string_view cubin) { return std::hash<std::string_view>()(cubin); }

}  // namespace

extern "C" {

void fake_start() {
  void* library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  const CUpti_ResourceData context{};
  gpu.subscriber(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &context);
}

void fake_load(const char* cubin, unsigned bytes) {
  gpu.cubin = crc_of({cubin, bytes});
  CUpti_ModuleResourceData module{.cubinSize = bytes, .pCubin = cubin};
  const CUpti_ResourceData resource{.resourceDescriptor = &module};
  gpu.subscriber(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

/// The samples that have not been taken by the end of the callback are lost with the module.
/// Later records bear the name of its last kernel.
void fake_unload() {
  gpu.stale_name = gpu.last_name;
  const CUpti_ResourceData resource{};
  gpu.subscriber(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                 &resource);
  const std::scoped_lock lock(gpu.mutex);
  gpu.samples.clear();
}

void fake_launch(const char* name, unsigned nanoseconds) {
  CUpti_ActivityKernel9 kernel{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                               .name = gpu.stale_name != nullptr ? gpu.stale_name : lasting(name)};
  gpu.last_name = kernel.name;
  kernel.gridX = kernel.gridY = kernel.gridZ = kernel.blockX = kernel.blockY = kernel.blockZ = 1;
  if (gpu.watches_launches) {
    const cuLaunchKernel_params launch{nullptr, 1, 1, 1, 1, 1, 1};
    for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
      const CUpti_CallbackData call{.callbackSite = site,
                                    .functionParams = &launch,
                                    .symbolName = name,
                                    .context = reinterpret_cast<CUcontext>(&gpu),
                                    .correlationId = gpu.calls + 1};
      gpu.subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                     &call);
    }
  }
  finish(kernel, nanoseconds);
}

void fake_copy(unsigned nanoseconds) {
  finish(CUpti_ActivityMemcpy5{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                               .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                               .bytes = 4096},
         nanoseconds);
}

void fake_sample(const char* function, unsigned count) {
  const std::scoped_lock lock(gpu.mutex);
  gpu.samples.push_back({gpu.cubin, lasting(function), count});
}

void fake_push(const char* name) { nvtxRangePushA(name); }
void fake_pop() { nvtxRangePop(); }

CUresult cuDriverGetVersion(int* version) {
  const char* chosen = std::getenv("FAKE_DRIVER_VERSION");
  *version = chosen != nullptr ? std::stoi(chosen) : CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute, CUdevice) {
  *value = 1024;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice) {
  std::string_view("Fake").copy(name, room);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache*) {
  const CUpti_CallbackData call{.functionName = "cuCtxGetCacheConfig",
                                .correlationId = ++gpu.calls};
  gpu.subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxGetCacheConfig,
                 &call);
  return CUDA_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc subscriber, void*) {
  gpu.subscriber = subscriber;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  gpu.watches_launches |=
      domain == CUPTI_CB_DOMAIN_DRIVER_API && id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain) {
  gpu.watches_launches |= domain == CUPTI_CB_DOMAIN_DRIVER_API;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams*) {
  return std::getenv("FAKE_NO_RIGHTS") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ? "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES"
                                                        : "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  gpu.request = request;
  gpu.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  const std::scoped_lock lock(gpu.mutex);
  while (!gpu.records.empty()) {
    std::uint8_t* buffer = nullptr;
    std::size_t room = 0;
    std::size_t most = 0;
    gpu.request(&buffer, &room, &most);
    std::size_t used = 0;
    for (; !gpu.records.empty() && used + sizeof(Record) <= room; used += sizeof(Record)) {
      std::memcpy(buffer + used, &gpu.records.front(), sizeof(Record));
      gpu.records.pop_front();
    }
    gpu.complete(nullptr, 0, buffer, room, used);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used,
                                       CUpti_Activity** record) {
  auto* next =
      *record != nullptr ? reinterpret_cast<std::uint8_t*>(*record) + sizeof(Record) : buffer;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams* params) {
  params->cubinCrc = crc_of({static_cast<const char*>(params->cubin), params->cubinSize});
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* params) {
  *params->numStallReasons = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* params) {
  params->stallReasonIndex[0] = 0;
  std::string_view("smsp__pcsamp_warps_issue_stalled_wait")
      .copy(params->stallReasons[0], CUPTI_STALL_REASON_STRING_SIZE);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* params) {
  auto& data = *static_cast<CUpti_PCSamplingData*>(params->pcSamplingData);
  const std::scoped_lock lock(gpu.mutex);
  for (; !gpu.samples.empty() && data.totalNumPcs < data.collectNumPcs; gpu.samples.pop_front()) {
    const auto& [cubin, function, count] = gpu.samples.front();
    auto& pc = data.pPcData[data.totalNumPcs++];
    pc.cubinCrc = cubin;
    pc.functionName = function;
    pc.stallReason[0] = {0, count};
  }
  data.remainingNumPcs = gpu.samples.size();
  return CUPTI_SUCCESS;
}

// These succeed, and leave their results as the caller set them.
CUresult cuDeviceGetUuid_v2(CUuuid*, CUdevice) { return {}; }
CUresult cuDeviceTotalMem(std::size_t*, CUdevice) { return {}; }
CUptiResult cuptiGetDeviceId(CUcontext, std::uint32_t*) { return {}; }
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus*) { return {}; }
CUptiResult cuptiActivityEnable(CUpti_ActivityKind) { return {}; }
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, std::size_t*, void*) { return {}; }
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t*) { return {}; }
CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams*) { return {}; }
CUptiResult cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams*) {
  return {};
}

}  // extern "C"
