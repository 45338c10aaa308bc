#pragma once

#include <atomic>
#include <mutex>

#include "gpu/device/cuda/kernel_names.hpp"
#include "gpu/trace_data/collector.hpp"
#include "gpu/trace_data/sample_counts.hpp"

// The library that CUDA and NVTX load into a traced program. It prints nothing, handles no signal,
// and lets no exception out: what goes wrong is written down for warpwatch to report.
namespace warpwatch::inject {

/// What this process has seen. It is never freed, since callbacks go on while the process exits.
struct ProcessState {
  /// Null unless warpwatch started the process. The child of a fork gets a fresh one.
  static ProcessState* get();

  explicit ProcessState(trace_data::TraceOptions received);

  /// Runs `step`, and writes down why if it throws. The caller must not hold `mutex`.
  template <class Step>
  void attempt(const Step& step) noexcept {
    try {
      step();
    } catch (const std::exception& error) {
      note_failure(error.what());
    }
  }
  void note_failure(std::string_view what) noexcept;

  const trace_data::TraceOptions trace_options;
  std::atomic<bool> attached = false;  ///< To CUPTI.
  std::atomic<bool> changed = true;    ///< Since it was last saved.
  gpu::KernelNames names;

  /// Guards the rest. CUDA's callbacks wait for it, so its holder calls neither CUDA nor CUPTI.
  std::mutex mutex;
  trace_data::Collector collector;
  trace_data::SampleCounts samples;
  trace_data::TraceData facts;  ///< The GPU, the warnings, and the period and drops of sampling.
};

}  // namespace warpwatch::inject
