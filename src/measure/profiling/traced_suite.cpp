#include "measure/profiling/traced_suite.hpp"

#include <algorithm>
#include <set>

#include "analysis/compare/traced.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/text/log.hpp"
#include "gpu/trace_data/timeline.hpp"
#include "measure/adapters/gpu_choice.hpp"
#include "measure/adapters/own_imports.hpp"
#include "measure/adapters/suites.hpp"

namespace warpwatch::profiling {
namespace {

/// The count and total have no better direction here, since a harness that runs for a set time
/// launches a faster kernel more often. Only a comparison of two traces can tell whether it does.
std::vector<Result> results_of(const CaseId& id, const trace_data::TracedCase& recorded) {
  const auto range = id.params.find(trace_data::kRangeParam);
  const auto timer =
      range != id.params.end() && range->second == "host" ? Timer::host : Timer::cupti;
  const auto result = [&](const char* metric, const char* unit, std::vector<double> samples) {
    Result made{.id = id,
                .metric = metric,
                .unit = unit,
                .better = Better::none,
                .launches = {{.rounds = {std::move(samples)}}},
                .timer = timer};
    made.summarize();
    return made;
  };
  const auto& durations = recorded.durations;
  auto time = result("time", "s", durations.samples);
  time.better = Better::lower;
  if (!recorded.encloses) {
    auto& kernel = time.kernels.emplace_back(recorded.kernel);
    kernel.count = 1;
    kernel.time = time.value;
  }
  auto count = result(compare::kCountMetric, "", {static_cast<double>(durations.count)});
  count.exact = true;
  return {std::move(time), std::move(count), result(compare::kTotalMetric, "s", {durations.total})};
}

/// Adds the case for the time that the GPU was busy, unless that is nearly the sum of the others.
void add_busy_time(trace_data::TraceData& all) {
  constexpr double kLeastOverlap = 0.005;
  double sum = 0;
  for (const auto& [id, recorded] : all.cases)
    sum += recorded.encloses ? 0 : recorded.durations.total;
  const double overlap = 1e-9 * static_cast<double>(all.overlap);
  if (overlap <= kLeastOverlap * sum) return;
  const double busy = sum - overlap;
  all.add({"", trace_data::kBusy, {{trace_data::kRangeParam, "gpu"}}},
          {{trace_data::kBusy}, {1, busy, {busy}}, true});
}

}  // namespace

TracedSuite::TracedSuite(conductor::Session& session, conductor::Program program, Graphs graphs)
    : session_(session), program_(std::move(program)), graphs_(graphs) {
  const auto& settings = session_.settings;
  if (settings.timer || settings.cache) {
    throw Error("{}: it is traced as it is, so --timer and --cache cannot apply", program_.label);
  }
  adapters::require_own_imports(program_);
  if (program_.suite.empty()) program_.suite = adapters::program_name(program_);
  gpu_ = adapters::find_gpu(program_.command, settings.device.value_or(0));
  if (settings.device) adapters::show_only_device(program_.command, *settings.device);
}

Trace TracedSuite::trace_all(os::Process::Output output, const std::filesystem::path& timeline) {
  if (gpu_) session_.claim(*gpu_);
  const Injection injection(
      {.graphs = graphs_, .timeline_from = timeline.empty() ? 0 : trace_data::timestamp()});
  Trace trace{
      injection.run(program_.command, output, session_.settings.timeout.value_or(os::kForever))};
  trace_data::TraceData all;
  try {
    all = injection.collect();
  } catch (const Error& error) {
    if (trace.ran.interrupted) throw os::Interrupted();
    throw Error("{}{}{}", trace.ran.failure, trace.ran.failure.empty() ? "" : ", and ",
                error.what());
  }
  // The program may have chosen another device than the one that we know of.
  if (all.gpu && (!gpu_ || gpu_->uuid != all.gpu->uuid)) {
    all.gpu->toolkit.clear();
    gpu_ = all.gpu;
  }
  if (all.gpu) gpu_->cupti = all.gpu->cupti;
  try {
    if (!timeline.empty()) trace_data::write_timeline(injection.spool(), timeline);
  } catch (const Error& error) {
    all.warn({warn::kNoTimeline, error.what()});
  }
  if (all.dropped_events > 0) {
    all.warn(
        {warn::kTimelineFull,
         fmt::format("the timeline is full, and lacks the last {} events.", all.dropped_events)});
  }
  add_busy_time(all);
  for (const auto& [own, recorded] : all.cases) {
    trace.cases.push_back(results_of({program_.suite, own.name, own.params}, recorded));
  }
  std::ranges::stable_sort(trace.cases, std::greater(),
                           [](const auto& results) { return results.back().value; });
  trace.warnings = std::move(all.warnings);
  trace.dropped = all.dropped;
  return trace;
}

void TracedSuite::keep(TracedCases& cases, const Wanted& wanted) const {
  std::erase_if(cases, [&](const auto& results) { return !wanted(results.front().id); });
  if (cases.empty()) {
    throw Error("no kernel or range matches {}", session_.settings.selection.describe());
  }
}

Trace TracedSuite::trace(os::Process::Output output, const std::filesystem::path& timeline) {
  auto traced = trace_all(output, timeline);
  keep(traced.cases, [&](const CaseId& id) { return session_.settings.selection.selects(id); });
  return traced;
}

Trace TracedSuite::trace_as_whole_program() {
  auto traced = trace_all(session_.output(), {});
  const auto& selection = session_.settings.selection;
  if (!selection.selects({program_.suite, compare::kAllGpuWork})) {
    std::set<std::string> names;
    for (const auto& results : traced.cases) {
      if (selection.selects(results.front().id)) names.insert(results.front().id.name);
    }
    keep(traced.cases, [&](const CaseId& id) { return names.contains(id.name); });
  }
  traced.cases = whole_program(traced.cases);
  return traced;
}

std::vector<CaseId> TracedSuite::cases() {
  if (listed_) return order_;
  try {
    first_ = trace_as_whole_program();
  } catch (const Error& error) {
    throw Error("{}: {}", program_.label, error.what());
  }
  listed_ = true;
  const auto& in_shard = session_.settings.shard;
  for (const auto& results : first_->cases) {
    if (!in_shard || in_shard(results.front().id)) order_.push_back(results.front().id);
  }
  return order_;
}

void TracedSuite::launch(const Wanted& wanted, const Deliver& deliver) {
  const auto ids = cases();
  log::show({fmt::format("launch {}", ++launches_), 0, 1, program_.label});
  Trace traced;
  try {
    traced = first_ ? *std::exchange(first_, std::nullopt) : trace_as_whole_program();
  } catch (const Error& error) {
    traced.ran.failure = error.what();
  }
  if (!traced.ran.failure.empty()) {
    for (const auto& id : ids) {
      if (wanted(id)) deliver({{.id = id, .status = Status::failed, .reason = traced.ran.failure}});
    }
    return;
  }
  // Work that the first launch lacked has no case of its own, but counts in the program's total.
  const std::set<CaseId> listed(ids.begin(), ids.end());
  for (auto& results : traced.cases) {
    for (auto& result : results) result.warnings = traced.warnings;
    const auto& id = results.front().id;
    if (listed.contains(id) && wanted(id)) deliver(std::move(results));
  }
}

}  // namespace warpwatch::profiling
