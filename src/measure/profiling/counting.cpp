#include "measure/profiling/counting.hpp"

#include <algorithm>

#include "analysis/limits/counters.hpp"
#include "core/model/warning_kinds.hpp"

namespace warpwatch::profiling {
namespace {

/// Each shape costs a copy of the GPU's memory and about six replays.
constexpr std::size_t kMostCountedShapes = 32;
/// A kernel gets counters only if the shapes that have them take this share of its time.
constexpr double kLeastCountedShare = 0.9;

Counters mean_launch(const std::vector<Kernel>& shapes,
                     const trace_data::CountedLaunches& counted) {
  Counters sums;
  Counters weights;
  const Kernel* longest = nullptr;
  double uncounted = 0;
  for (const auto& shape : shapes) {
    const auto own = counted.find({shape.name, shape.grid, shape.block});
    const bool missing = own == counted.end() || own->second.empty();
    uncounted += (missing ? kLeastCountedShare : kLeastCountedShare - 1) * shape.time;
    if (missing) continue;
    if (longest == nullptr || shape.time > longest->time) longest = &shape;
    for (const auto& [name, value] : own->second) {
      // Counts add up over launches; rates and shares hold for as long as each launch takes.
      const double weight = name.ends_with(".sum") ? shape.count : shape.time;
      weights[name] += weight;
      if (weight > 0) sums[name] += (value - sums[name]) * (weight / weights[name]);
    }
  }
  if (longest == nullptr || uncounted > 0) return {};
  sums[limits::counter::kBlockSize] = longest->block[0] * longest->block[1] * longest->block[2];
  sums[limits::counter::kRegisters] = longest->registers;
  sums[limits::counter::kSharedBytes] = longest->shared_bytes;
  return sums;
}

trace_data::CountingRequest request_for(std::vector<Kernel> shapes,
                                        const std::vector<std::string>& chosen) {
  trace_data::CountingRequest request;
  for (const auto& name : chosen) {
    if (std::ranges::count(request.counters, name) == 0) request.counters.push_back(name);
  }
  std::ranges::stable_sort(shapes, std::greater{}, &Kernel::time);
  for (const auto& shape : shapes) {
    if (shape.block[0] == 0 || request.launches.size() == kMostCountedShapes) continue;
    request.launches.insert({shape.name, shape.grid, shape.block});
  }
  return request;
}

/// Says what of the request has no answer, and why. Throws if that is all of it.
void note_omissions(const trace_data::CountingRequest& request, const trace_data::TraceData& all,
                    std::vector<Warning>& warnings) {
  const auto failure =
      std::ranges::find(all.warnings, WarningKind(warn::kNotRecorded), &Warning::kind);
  if (all.counted.empty()) {
    throw Error("{}", failure != all.warnings.end()
                          ? failure->text
                          : "no launch could be counted; kernels in CUDA graphs cannot be.");
  }
  std::set<std::string> missed;
  for (const auto& launch : request.launches) {
    if (!trace_data::is_nvbench_gate(launch.name)) missed.insert(launch.name);
  }
  for (const auto& [launch, counters] : all.counted) missed.erase(launch.name);
  if (failure != all.warnings.end()) {
    warnings.push_back({warn::kNoCounters, failure->text});
  } else if (!missed.empty()) {
    warnings.push_back(
        {warn::kNoCounters,
         fmt::format("{:.100}{} could not be counted. That is so for kernels in CUDA graphs, for "
                     "NCCL's, and for those that a second run does not launch at the same shape.",
                     *missed.begin(),
                     missed.size() > 1 ? fmt::format(" and {} more", missed.size() - 1) : "")});
  }
  for (const auto& name : request.counters) {
    if (all.counted.begin()->second.contains(name)) continue;
    if (std::ranges::count(limits::standard_counters(), name) > 0)
      continue;  // Not all GPUs have all.
    warnings.push_back({warn::kNoCounters,
                        name + " is no counter of this GPU; `ncu --query-metrics` lists them."});
  }
}

}  // namespace

trace_data::CountedLaunches count_launches(const std::vector<Kernel>& shapes,
                                           const std::vector<std::string>& chosen,
                                           std::vector<Warning>& warnings,
                                           const std::function<void(const Injection&)>& run) try {
  if (chosen.empty()) return {};
  const auto read = [&](const trace_data::CountingRequest& request) {
    const Injection injection({});
    request.save(injection.spool());
    run(injection);
    return injection.gather();
  };
  const auto request = request_for(shapes, chosen);
  auto all = read(request);
  for (const auto& rest : request.unanswered(all.counted)) {
    auto more = read(rest);
    for (const auto& warning : more.warnings) all.warn(warning);
    for (const auto& launch : rest.launches) {
      // Without its DRAM bytes, a kernel would seem to be bound by something else.
      if (!more.counted.contains(launch)) all.counted.erase(launch);
      if (all.counted.contains(launch)) all.counted[launch].merge(more.counted[launch]);
    }
  }
  if (std::erase_if(all.counted, [](const auto& launch) { return launch.second.empty(); }) > 0 &&
      all.counted.empty()) {
    throw Error("this GPU has none of these counters; `ncu --query-metrics` lists its own.");
  }
  note_omissions(request, all, warnings);
  return std::move(all.counted);
} catch (const std::runtime_error& error) {
  warnings.push_back({warn::kNoCounters, error.what()});
  return {};
}

void add_counters(Profile& profile, const std::vector<Kernel>& shapes,
                  const trace_data::CountedLaunches& counted) {
  std::map<std::string, std::vector<Kernel>> by_name;
  for (const auto& shape : shapes) by_name[shape.name].push_back(shape);
  for (auto& kernel : profile.kernels) kernel.counters = mean_launch(by_name[kernel.name], counted);
}

}  // namespace warpwatch::profiling
