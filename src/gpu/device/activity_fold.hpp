#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "core/model/run.hpp"

namespace warpwatch::gpu {

inline constexpr std::size_t kMaxKernels = 1000;

/// One kernel, copy or fill on the device. Times are in nanoseconds.
struct Activity {
  std::uint32_t correlation = 0;  ///< Counts up with each CUDA call that the process makes.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  Kernel kernel;  ///< Without `count` and `time`.
};

/// From the first device activity of a call to its last.
struct Span {
  std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t last = 0;
  std::size_t activities = 0;
  bool spoilt = false;              ///< One of its records had no usable times.
  std::vector<std::uint64_t> gaps;  ///< The stretches within it in which nothing ran.

  [[nodiscard]] double seconds() const {
    return last > first ? static_cast<double>(last - first) / 1e9 : 0;
  }
  /// The same, with each gap cut to at most this many nanoseconds.
  [[nodiscard]] double seconds(std::uint64_t longest_gap) const;
};

struct KernelSummary {
  std::vector<Kernel> kernels;  ///< In the order of their first launch.
  std::size_t bad_records = 0;
  std::size_t dropped_records = 0;
  bool debug_code = false;
};

/// Sorts activities into the calls that queued them, as they arrive, and keeps only their times
/// and sums.
class ActivityFold {
 public:
  void begin(std::uint32_t correlation, bool summed);
  void end(std::uint32_t correlation);
  void add(Activity activity);
  void add_dropped(std::size_t records) { summary_.dropped_records += records; }

  [[nodiscard]] bool has_spans() const { return !windows_.empty(); }
  std::vector<Span> take_spans();
  KernelSummary take_kernels();

 private:
  struct Window {
    std::uint32_t begin;
    std::uint32_t end;
    bool summed;
    Span span;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> busy;  ///< Starts and ends.
  };
  using Key = std::tuple<std::string, std::array<int, 3>, std::array<int, 3>, int>;

  std::vector<Window> windows_;
  KernelSummary summary_;
  std::map<Key, std::size_t> places_;
  std::size_t summed_ = 0;
};

}  // namespace warpwatch::gpu
