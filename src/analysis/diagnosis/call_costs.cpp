#include "analysis/diagnosis/call_costs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/model/metrics.hpp"
#include "core/model/units.hpp"

namespace warpwatch::diagnosis {
namespace {

/// A function is named if it has this share of the difference.
constexpr double kNamedShare = 0.2;
constexpr std::size_t kMostNamed = 3;
/// Launches, or a wait for the GPU, are the cause if they can account for this share.
constexpr double kCausingShare = 0.5;

std::string signed_value(double value, const std::string& unit) {
  return (value < 0 ? "-" : "+") + format_value(std::abs(value), unit);
}

/// "+185 µs in forward (norm.py), +40 µs in check (utils.py)"; empty if none stands out.
std::string leading_functions(const Result& base, const Result& head) {
  if (base.functions.empty() || head.functions.empty()) return "";
  auto added = head.functions;
  for (const auto& [name, value] : base.functions) added[name] -= value;
  const double whole = head.value - base.value;
  std::vector<std::pair<std::string, double>> leading(added.begin(), added.end());
  const auto share = [&](const auto& function) { return function.second / whole; };
  std::erase_if(leading, [&](const auto& function) { return share(function) < kNamedShare; });
  std::ranges::stable_sort(leading, std::greater{}, share);
  leading.resize(std::min(leading.size(), kMostNamed));
  std::vector<std::string> parts;
  parts.reserve(leading.size());
  for (const auto& [name, value] : leading) {
    parts.push_back(fmt::format("{} in {}", signed_value(value, head.unit), name));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

double launches_of(const Result& time) {
  double count = 0;
  for (const auto& kernel : time.kernels) count += kernel.count;
  return std::round(count);
}

Diagnosis diagnose_host(CostResults base, CostResults head) {
  const double whole = head.cost.value - base.cost.value;
  const bool grew = whole > 0;
  const double before = launches_of(base.time);
  const double after = launches_of(head.time);
  if (before == 0 || after == 0) return {};
  // Only a body that can't be gated waits for the GPU, and then for about all of its time.
  const auto waits = [](CostResults side) {
    return side.time.gated == false && side.cost.value >= side.time.value;
  };
  const double gpu = head.time.value - base.time.value;
  if (waits(base) && waits(head) && gpu / whole >= kCausingShare) {
    return {"host-waits", "",
            fmt::format("The call waits for the GPU, whose time changed by {}.",
                        signed_value(gpu, "s"))};
  }
  const auto& slower = grew ? head : base;
  const double each = slower.cost.value / launches_of(slower.time);
  if ((after - before) * each / whole >= kCausingShare) {
    return {"host-launches", "",
            fmt::format("{} launches for the host to make: {} → {}.", grew ? "More" : "Fewer",
                        before, after)};
  }
  const auto launches = before == after ? fmt::format("the same number of launches ({})", after)
                                        : fmt::format("{} → {} launches", before, after);
  return {"host-code", "",
          fmt::format("{} time in the host's code around {}.", grew ? "More" : "Less", launches)};
}

}  // namespace

Diagnosis diagnose_cost(CostResults base, CostResults head) {
  if (head.cost.value == base.cost.value) return {};
  const auto functions = leading_functions(base.cost, head.cost);
  if (head.cost.metric == kHostTime) {
    auto found = diagnose_host(base, head);
    if (!functions.empty()) found.parts = fmt::format("Under Python's profiler: {}.", functions);
    return found;
  }
  if (head.cost.metric != kDeviceMemory || functions.empty()) return {};
  return {"allocation", "",
          fmt::format("{} is allocated: {}.", head.cost.value > base.cost.value ? "More" : "Less",
                      functions)};
}

}  // namespace warpwatch::diagnosis
