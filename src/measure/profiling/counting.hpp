#pragma once

#include "measure/profiling/injection.hpp"

namespace warpwatch::profiling {

/// Reads hardware counters in every CUDA process that is started with its environment. The GPU
/// cannot count and sample at once, so this takes a run of its own.
class Counting {
 public:
  /// Reads the `chosen` counters, for the longest of the `shapes`.
  Counting(const std::vector<Kernel>& shapes, std::vector<std::string> chosen);

  [[nodiscard]] const Injection& injection() const { return injection_; }
  /// What the processes have left. Throws, with the cause and its remedy, if that is nothing.
  [[nodiscard]] trace_data::CountedLaunches collect(std::vector<Warning>& warnings) const;

 private:
  std::vector<std::string> chosen_;
  std::set<std::string> kernels_;  ///< The names of those that should get counters.
  Injection injection_{{}};
};

/// Gives each of the profile's kernels the counters of a mean launch. `shapes` says how often and
/// how long the kernels run at each shape.
void add_counters(Profile& profile, const std::vector<Kernel>& shapes,
                  const trace_data::CountedLaunches& counted);

}  // namespace warpwatch::profiling
