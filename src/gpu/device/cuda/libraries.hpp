#pragma once

#include <cuda.h>
#include <cupti.h>

#include <array>

#include "core/model/error.hpp"
#include "core/os/shared_library.hpp"

// The driver and CUPTI are loaded at run time, so that one build serves every version from
// CUDA 12.4 on, and starts on a machine that has neither.
namespace warpwatch::gpu {

/// These throw if the library cannot be loaded.
const os::SharedLibrary& driver_library();
const os::SharedLibrary& cupti_library();

/// Throws, saying what to install, if the driver is too old for this build.
void require_recent_driver();
/// The CUDA runtime of this process, such as "12.8"; empty if it has none.
std::string runtime_release();
/// The CUDA release that the chosen CUPTI belongs to; empty if there is no CUPTI.
std::string cupti_release();

void check(CUresult result, const char* function);
void check(CUptiResult result, const char* function);
std::string describe(CUresult result);

/// The activity records of work on the device.
inline constexpr std::array kWorkKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                       CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                       CUPTI_ACTIVITY_KIND_MEMSET};

/// The driver's calls that launch one kernel.
inline constexpr std::array kLaunchCalls{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};

/// What a copy is called among kernels.
inline const char* copy_name(int kind) {
  return kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD   ? "(copy to device)"
         : kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? "(copy to host)"
                                                   : "(copy)";
}

/// A function of a library, or null if the library is absent or too old to have it.
template <class Function>
Function* find_function(const os::SharedLibrary& (*library)(), const char* name) {
  try {
    return library().get<Function>(name);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace warpwatch::gpu

// Going through a second macro applies cuda.h's renaming, such as cuMemAlloc to cuMemAlloc_v2.
#define WARPWATCH_TEXT(name) #name
#define WARPWATCH_SYMBOL(library, name)                                             \
  [] {                                                                              \
    static auto* const found = (library).get<decltype(name)>(WARPWATCH_TEXT(name)); \
    return found;                                                                   \
  }()

#define WARPWATCH_OPTIONAL(library, name, if_absent, ...)                                         \
  [&] {                                                                                           \
    static auto* const found = gpu::find_function<decltype(name)>(library, WARPWATCH_TEXT(name)); \
    return found != nullptr ? found(__VA_ARGS__) : (if_absent);                                   \
  }()

/// Calls a function of the driver or of CUPTI, and throws if it is absent or fails.
#define CU(name, ...) check(WARPWATCH_SYMBOL(driver_library(), name)(__VA_ARGS__), #name)
#define CUPTI(name, ...) check(WARPWATCH_SYMBOL(cupti_library(), name)(__VA_ARGS__), #name)
/// Gives the function's result, or "not supported" if it is absent. These never throw, so they are
/// the ones to use in CUPTI's callbacks and in destructors.
#define CU_TRY(name, ...) \
  WARPWATCH_OPTIONAL(driver_library, name, CUDA_ERROR_NOT_SUPPORTED, __VA_ARGS__)
#define CUPTI_TRY(name, ...) \
  WARPWATCH_OPTIONAL(cupti_library, name, CUPTI_ERROR_NOT_SUPPORTED, __VA_ARGS__)
