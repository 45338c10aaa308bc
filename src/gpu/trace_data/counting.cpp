#include "gpu/trace_data/counting.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/model/run_json.hpp"
#include "core/os/files.hpp"
#include "gpu/device/cubin.hpp"

namespace warpwatch::trace_data {
namespace {

constexpr const char* kRequestFile = "counters.request";

}  // namespace

void CountingRequest::save(const std::filesystem::path& spool) const {
  nlohmann::ordered_json json{{"counters", counters}};
  for (const auto& [name, grid, block] : launches)
    json["launches"].push_back(Kernel{name, grid, block});
  os::write_file(spool / kRequestFile, dump(json));
}

std::optional<CountingRequest> CountingRequest::load(const std::filesystem::path& spool) {
  if (!exists(spool / kRequestFile)) return std::nullopt;
  CountingRequest request;
  for_each_json(os::read_text(spool / kRequestFile), kRequestFile, [&](const Json& json) {
    for (const auto& name : json.items("counters")) request.counters.push_back(name.string());
    for (const auto& item : json.items("launches")) {
      const auto kernel = read_kernel(item);
      request.launches.insert({kernel.name, kernel.grid, kernel.block});
    }
  });
  return request;
}

bool is_nvbench_gate(std::string_view name) { return name.find("::block_stream(") != name.npos; }

std::vector<std::vector<std::string>> CountingRequest::delicate_sets() const {
  constexpr auto kUnits = std::to_array<std::string_view>({"dram__", "lts__", "sm__warps_active"});
  std::vector<std::vector<std::string>> sets;
  std::map<std::string_view, std::size_t> turns;
  std::vector<std::string> peaks;
  for (const auto& name : counters) {
    const auto* const unit =
        std::ranges::find_if(kUnits, [&](auto prefix) { return name.starts_with(prefix); });
    if (name.find("peak_sustained_elapsed.per") != name.npos) {
      peaks.push_back(name);
    } else if (unit != kUnits.end()) {
      const auto turn = turns[*unit]++;
      if (turn == sets.size()) sets.emplace_back();
      sets[turn].push_back(name);
    }
  }
  // Peak rates need only clocks, so they all fit into a pass. On Turing, DRAM's does not fit beside
  // its bytes, which are in the first.
  if (sets.empty() && !peaks.empty()) sets.emplace_back();
  for (const auto& name : peaks) sets.back().push_back(name);
  return sets;
}

std::vector<CountingRequest> CountingRequest::unanswered(const CountedLaunches& counted) const {
  std::vector<CountingRequest> requests;
  for (const auto& set : delicate_sets()) {
    CountingRequest rest{set};
    for (const auto& [launch, values] : counted) {
      const auto is_read = [&](const std::string& name) { return values.contains(name); };
      if (std::ranges::none_of(set, is_read)) rest.launches.insert(launch);
    }
    if (!rest.launches.empty()) requests.push_back(std::move(rest));
  }
  return requests;
}

CountingPlan::CountingPlan(CountingRequest request)
    : request_(std::move(request)), first_(request_.counters), later_(request_.delicate_sets()) {
  for (const auto& set : later_) {
    for (const auto& name : set) std::erase(first_, name);
  }
  if (first_.empty() && !later_.empty()) first_ = later_.front();
}

std::vector<std::string> CountingPlan::counters_for(const KernelLaunch& launch) {
  const auto [known, fresh] = demangled_.try_emplace(launch.name);
  if (fresh) known->second = gpu::demangle(launch.name);
  const auto& name = known->second;
  // Counting waits for the stream, which nvbench's gate holds until the launch has returned.
  if (is_nvbench_gate(name)) behind_gate_ = true;
  const KernelLaunch own{name, launch.grid, launch.block};
  // NCCL's kernels wait for other GPUs, which would not take part in a replay.
  if (!request_.launches.contains(own) || name.starts_with("nccl")) return {};
  const auto earlier = seen_[own]++;
  if (behind_gate_) return {};
  if (earlier == 0) return first_;
  if (earlier < kSettlingLaunches || earlier - kSettlingLaunches >= later_.size()) return {};
  return later_[earlier - kSettlingLaunches];
}

std::uint16_t CountingPlan::most_in_a_reading(const std::vector<std::string>& names) const {
  if (std::ranges::count(later_, names) > 0) return 1;
  return static_cast<std::uint16_t>(request_.launches.size());
}

}  // namespace warpwatch::trace_data
