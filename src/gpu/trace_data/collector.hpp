#pragma once

#include "gpu/device/cubin.hpp"
#include "gpu/trace_data/overlap.hpp"
#include "gpu/trace_data/timeline.hpp"
#include "gpu/trace_data/trace_data.hpp"
#include "gpu/trace_data/windows.hpp"

namespace warpwatch::trace_data {

/// What tells one case's work from another's.
struct Shape {
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  std::uint64_t bytes = 0;  ///< Of a copy or fill.
  std::uint32_t graph = 0;  ///< For a whole graph, CUPTI's number for it.
  std::string_view name;    ///< Mangled.

  auto operator<=>(const Shape&) const = default;
};

/// One kernel, copy, fill or graph on the device. Times are in nanoseconds.
struct Work {
  Shape shape;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint32_t call = 0;  ///< The number of the CUDA call that launched it.
  Lane lane;
  int registers = 0;
  int shared_bytes = 0;
  bool in_graph = false;  ///< It is a node of one.
};

/// A moment on a thread of the host.
struct Moment {
  std::uint64_t time = 0;
  std::uint32_t call = 0;  ///< The number of the process's latest CUDA call.
  std::uint32_t thread = 0;
};

/// A recorder at one moment. It is quick to take, and leaves the sweep over the ranges for later,
/// so that the program's threads need not wait for that.
struct Snapshot {
  TraceData sums;
  Windows windows;
  std::vector<std::string> range_names;

  /// Completes `sums` with each range's time on the GPU. Call it once.
  void add_extents();
};

/// Sums one process's work and NVTX ranges as they come, in bounded memory.
class Collector {
 public:
  /// Past these, new shapes are pooled by name, and then new names are pooled too.
  static constexpr std::size_t kMostShapes = 4000;
  static constexpr std::size_t kMostCases = 5000;
  static constexpr std::size_t kMostRangeNames = 500;
  static constexpr std::size_t kMostOpenRanges = 1000;

  explicit Collector(std::optional<Timeline> timeline = {}) : timeline_(std::move(timeline)) {}

  void add(const Work& work);
  /// The functions of a module that was loaded, by mangled name. A record doesn't say which module
  /// its kernel is from, so a name that several bodies of code share has no hash.
  void add_code(std::map<std::string, gpu::Code> code);
  void add_dropped(std::uint64_t records) { dropped_ += records; }

  /// Gives the number that closes the range. One that is not `nested` may overlap others.
  std::uint64_t open_range(std::string_view name, bool nested, Moment now);
  void close_range(std::uint64_t range, Moment now);

  [[nodiscard]] Snapshot snapshot() const;
  /// The timeline's lines since the last time.
  std::string take_events() { return timeline_ ? timeline_->take() : ""; }

 private:
  struct Sum {
    CaseId id;
    TracedCase recorded;
    std::string title;  ///< For the timeline.
  };
  struct OpenRange {
    std::size_t name;
    bool nested;
    Moment since;
  };

  Sum& sum_of(const Work& work);
  std::size_t range_named(std::string_view name);

  std::optional<Timeline> timeline_;
  std::set<std::string, std::less<>> names_;  ///< Those that `sums_` views.
  std::map<Shape, Sum> sums_;
  std::map<std::string, gpu::Code> code_;
  int graphs_ = 0;
  std::map<std::string, std::size_t, std::less<>> range_names_;
  std::vector<Sum> ranges_;
  std::map<std::uint64_t, OpenRange> open_;
  std::uint64_t opened_ = 0;
  Windows windows_;
  Overlap overlap_;
  std::uint64_t dropped_ = 0;
  bool pooled_ = false;
  bool saw_nodes_ = false;
};

}  // namespace warpwatch::trace_data
