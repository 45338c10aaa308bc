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

CountingPlan::CountingPlan(CountingRequest request) : request_(std::move(request)) {
  constexpr auto kUnits = std::to_array<std::string_view>({"dram__", "lts__", "sm__warps_active"});
  std::map<std::string_view, std::size_t> turns;
  std::vector<std::string> peaks;
  for (const auto& name : request_.counters) {
    const auto* const unit =
        std::ranges::find_if(kUnits, [&](auto prefix) { return name.starts_with(prefix); });
    if (name.find("peak_sustained_elapsed.per") != name.npos) {
      peaks.push_back(name);
    } else if (unit != kUnits.end()) {
      const auto turn = turns[*unit]++;
      if (turn == rereads_.size()) rereads_.emplace_back();
      rereads_[turn].push_back(name);
    }
  }
  // Peak rates need only clocks, so they all fit into a pass. On Turing, DRAM's does not fit beside
  // its bytes, which are in the first.
  if (rereads_.empty()) rereads_.emplace_back();
  std::ranges::copy(peaks, back_inserter(rereads_.back()));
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
  if (earlier == 0) return request_.counters;
  if (earlier < kSettlingLaunches || earlier - kSettlingLaunches >= rereads_.size()) return {};
  return rereads_[earlier - kSettlingLaunches];
}

}  // namespace warpwatch::trace_data
