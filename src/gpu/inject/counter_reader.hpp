#pragma once

#include <cuda.h>

#include <memory>
#include <string>
#include <vector>

#include "core/model/profile.hpp"

namespace warpwatch::inject {

/// Reads hardware counters of launches in one context, with CUPTI's range profiler.
/// That came with CUDA 12.6, so its functions are looked up only when this is made.
class CounterReader {
 public:
  /// Throws if CUPTI is too old.
  explicit CounterReader(CUcontext context);
  CounterReader(const CounterReader&) = delete;
  CounterReader& operator=(const CounterReader&) = delete;
  ~CounterReader();

  /// Counts each launch from here on, up to `most`, which must be the same for the same names. The
  /// room for them displaces data in L2. Counters that this GPU lacks are left out. If the others
  /// need several passes, CUPTI saves the GPU's memory and runs the kernel again for each. Throws
  /// if this user may not read counters. With `stop`, it takes 25 ms.
  void start(const std::vector<std::string>& names, std::uint16_t most);
  /// Waits for the launches since then, and gives the counters of each. Throws unless there were
  /// this many.
  std::vector<Counters> stop(std::size_t launches);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpwatch::inject
