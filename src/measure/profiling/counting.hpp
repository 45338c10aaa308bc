#pragma once

#include <functional>

#include "measure/profiling/injection.hpp"

namespace warpwatch::profiling {

/// Reads the `chosen` hardware counters for the longest of the `shapes`. The GPU cannot count and
/// sample at once, so `run` must start the program afresh under the injection that it is given:
/// once, and again for each set of counters that a kernel has too few launches for. What cannot be
/// read is explained in `warnings`.
trace_data::CountedLaunches count_launches(const std::vector<Kernel>& shapes,
                                           const std::vector<std::string>& chosen,
                                           std::vector<Warning>& warnings,
                                           const std::function<void(const Injection&)>& run);

/// Gives each of the profile's kernels the counters of a mean launch. `shapes` says how often and
/// how long the kernels run at each shape.
void add_counters(Profile& profile, const std::vector<Kernel>& shapes,
                  const trace_data::CountedLaunches& counted);

}  // namespace warpwatch::profiling
