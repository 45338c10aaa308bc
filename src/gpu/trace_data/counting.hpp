#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/profile.hpp"

namespace warpwatch::trace_data {

/// A kernel at one launch shape.
struct KernelLaunch {
  std::string name;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};

  auto operator<=>(const KernelLaunch&) const = default;
};

/// The counters of one launch at each shape, by demangled name.
using CountedLaunches = std::map<KernelLaunch, Counters>;

/// Which counters to read, and of which kernels. It travels as a file in the spool, since kernels'
/// names can be too long for the environment.
struct CountingRequest {
  std::vector<std::string> counters;
  std::set<KernelLaunch> launches;  ///< By demangled name.

  /// CUPTI replays a kernel to read many counters. Restoring its memory upsets the caches, and a
  /// peak rate may be one pass's cycles over another's time. So these are read apart, in sets that
  /// need no replay: one counter of each unit at a time.
  [[nodiscard]] std::vector<std::vector<std::string>> delicate_sets() const;
  /// For each of those sets, the launches that ended before they got to it.
  [[nodiscard]] std::vector<CountingRequest> unanswered(const CountedLaunches& counted) const;

  void save(const std::filesystem::path& spool) const;
  /// Nothing if the process is not to read counters.
  static std::optional<CountingRequest> load(const std::filesystem::path& spool);
};

/// Whether this demangled name is of the kernel with which nvbench holds a stream.
bool is_nvbench_gate(std::string_view name);

/// Picks the launches to count. The first at each shape gives the counters that bear a replay, or
/// else the first delicate set. Later ones give a delicate set each.
class CountingPlan {
 public:
  /// The launches before the first of those, in which the caches get back to their usual state.
  static constexpr std::size_t kSettlingLaunches = 4;

  explicit CountingPlan(CountingRequest request);

  /// What to read of this launch, whose name is mangled. Mostly nothing.
  std::vector<std::string> counters_for(const KernelLaunch& launch);
  /// How many launches in a row may share one reading of those counters. A delicate set gets a
  /// reading for each, since a longer one upsets the caches as it begins.
  [[nodiscard]] std::uint16_t most_in_a_reading(const std::vector<std::string>& names) const;

 private:
  CountingRequest request_;
  std::vector<std::string> first_;
  std::vector<std::vector<std::string>> later_;
  std::map<std::string, std::string> demangled_;
  std::map<KernelLaunch, std::size_t> seen_;
  bool behind_gate_ = false;
};

}  // namespace warpwatch::trace_data
