#pragma once

#include <cuda.h>

#include <memory>
#include <string>
#include <vector>

#include "core/model/profile.hpp"

namespace warpwatch::inject {

/// Reads hardware counters around single launches in one context, with CUPTI's range profiler.
/// That came with CUDA 12.6, so its functions are looked up only when this is made.
class CounterReader {
 public:
  /// Throws if CUPTI is too old.
  explicit CounterReader(CUcontext context);
  CounterReader(const CounterReader&) = delete;
  CounterReader& operator=(const CounterReader&) = delete;
  ~CounterReader();

  /// Call it just before a launch. Counters that this GPU lacks are left out. If the others need
  /// several passes, CUPTI saves the GPU's memory and runs the kernel again for each.
  /// Throws if this user may not read counters.
  void start(const std::vector<std::string>& names);
  /// Call it just after the launch, for which it waits. Empty if no kernel ran.
  Counters stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpwatch::inject
