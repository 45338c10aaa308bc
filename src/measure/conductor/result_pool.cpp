#include "measure/conductor/result_pool.hpp"

#include <algorithm>

#include "core/model/metrics.hpp"
#include "core/model/warning_kinds.hpp"

namespace warpwatch::conductor {
namespace {

/// Makes each kernel's count and time the mean over the launches, of which `more` is the last.
void merge_kernels(std::vector<Kernel>& all, const std::vector<Kernel>& more, double launches) {
  for (auto& kernel : all) {
    kernel.count *= launches - 1;
    kernel.time *= launches - 1;
  }
  for (const auto& kernel : more) {
    const auto same = std::ranges::find_if(all, [&](const Kernel& k) {
      return k.name == kernel.name && k.grid == kernel.grid && k.block == kernel.block &&
             k.shared_bytes == kernel.shared_bytes;
    });
    if (same == all.end()) {
      all.push_back(kernel);
    } else {
      same->count += kernel.count;
      same->time += kernel.time;
    }
  }
  for (auto& kernel : all) {
    kernel.count /= launches;
    kernel.time /= launches;
  }
}

void merge_launch(Result& all, Result more) {
  if (more.status == Status::ok && (all.timer != more.timer || all.cache != more.cache)) {
    more = {more.id,
            more.metric,
            more.unit,
            more.better,
            Status::failed,
            fmt::format("one launch was timed with {} and {}, and another with {} and {}",
                        all.timer.word(), all.cache.word(), more.timer.word(), more.cache.word())};
  }
  if (all.status != Status::ok) return;
  if (more.status != Status::ok) {
    all = std::move(more);
    return;
  }
  all.exact &= more.value == all.value;
  all.launches.insert(all.launches.end(), more.launches.begin(), more.launches.end());
  all.summarize();
  if (all.gated && more.gated) *all.gated &= *more.gated;
  if (more.peak_share) all.peak_share = *more.peak_share * more.value / all.value;
  merge_kernels(all.kernels, more.kernels, static_cast<double>(all.launches.size()));
  merge(all.conditions, more.conditions);
  for (auto& warning : more.warnings) {
    if (!has_warning(all.warnings, warning.kind)) {
      all.warnings.push_back(std::move(warning));
    }
  }
}

/// It goes by all the launches so far, so it may also take the warning away.
void mark_if_host_bound(std::vector<Result>& results) {
  auto& time = results.front();
  const auto host = std::ranges::find(results, kHostTime, &Result::metric);
  if (time.metric != "time" || !time.gated || host == results.end()) return;
  std::erase_if(time.warnings, [](const Warning& w) { return w.kind == warn::kHostBound; });
  if (host->status != Status::ok || host->value <= time.value) return;
  time.warnings.push_back({warn::kHostBound,
                           "a call takes longer on the host than on the GPU, so a loop of them "
                           "runs at the pace of host_time."});
}

}  // namespace

void ResultPool::add(std::vector<Result> results, std::optional<int> pair) {
  if (results.empty() || stopped(results.front().id)) return;
  auto& known = cases_[results.front().id];
  if (results.front().status != Status::ok) known.clear();
  for (auto& result : results) {
    for (auto& launch : result.launches) launch.pair = pair;
    const auto same = std::ranges::find(known, result.metric, &Result::metric);
    if (same == known.end()) {
      known.push_back(std::move(result));
    } else {
      merge_launch(*same, std::move(result));
    }
  }
  mark_if_host_bound(known);
}

const std::vector<Result>& ResultPool::of(const CaseId& id) const {
  static const std::vector<Result> none;
  const auto found = cases_.find(id);
  return found == cases_.end() ? none : found->second;
}

bool ResultPool::stopped(const CaseId& id) const {
  return !of(id).empty() && of(id).front().status != Status::ok;
}

std::vector<Result> ResultPool::results(const std::vector<CaseId>& order) const {
  std::vector<Result> all;
  for (const auto& id : order) all.insert(all.end(), of(id).begin(), of(id).end());
  return all;
}

void mark_process(std::vector<Result>& results, int process) {
  for (auto& result : results) {
    for (auto& launch : result.launches) launch.process = process;
  }
}

void merge(std::optional<Conditions>& all, const std::optional<Conditions>& more) {
  if (!more) return;
  if (!all) all = more;
  all->sm_mhz_min = std::min(all->sm_mhz_min, more->sm_mhz_min);
  all->sm_mhz_max = std::max(all->sm_mhz_max, more->sm_mhz_max);
  all->memory_mhz = more->memory_mhz;
  all->celsius = std::max(all->celsius, more->celsius);
  all->throttling.insert(more->throttling.begin(), more->throttling.end());
}

}  // namespace warpwatch::conductor
