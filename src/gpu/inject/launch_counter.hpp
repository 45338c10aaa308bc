#pragma once

#include <cupti.h>

#include <map>
#include <mutex>

#include "gpu/inject/counter_reader.hpp"
#include "gpu/trace_data/counting.hpp"

namespace warpwatch::inject {

/// Reads the counters of the launches that a CountingPlan picks, from the driver's callbacks.
/// Launches in a row that want the same counters may share one reading.
class LaunchCounter {
 public:
  explicit LaunchCounter(trace_data::CountingRequest request) : plan_(std::move(request)) {}

  /// Call it at the start and the end of each call of the driver. After a failure it does nothing.
  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  /// Call it before the context goes.
  void forget(CUcontext context);
  /// Ends the reading that is under way, and adds its counters to the process's facts.
  void finish();

 private:
  struct Reading {
    CUcontext context = nullptr;
    std::vector<std::string> names;
    std::size_t most = 0;
    std::vector<trace_data::KernelLaunch> launches;
  };

  void begin_launch(CUpti_CallbackId id, const CUpti_CallbackData& call);

  /// The lock on `launching_`, from the start of this thread's launch to its end, so that no other
  /// thread's kernel is counted in its place.
  static inline thread_local std::unique_lock<std::recursive_mutex> held_;
  std::recursive_mutex launching_;
  trace_data::CountingPlan plan_;
  std::map<CUcontext, CounterReader> readers_;
  std::optional<Reading> reading_;
  bool failed_ = false;
};

}  // namespace warpwatch::inject
