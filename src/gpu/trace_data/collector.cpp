#include "gpu/trace_data/collector.hpp"

#include "core/model/warning_kinds.hpp"

namespace warpwatch::trace_data {

Collector::Sum& Collector::sum_of(const Work& work) {
  auto shape = work.shape;
  auto found = sums_.find(shape);
  if (found == sums_.end() && sums_.size() >= kMostShapes) {
    pooled_ = true;
    found = sums_.find(shape = {.name = shape.name});
  }
  if (found == sums_.end() && sums_.size() >= kMostCases) {
    found = sums_.find(shape = {.name = "(other kernels)"});
  }
  if (found != sums_.end()) return found->second;

  const auto& name = *names_.emplace(shape.name).first;
  shape.name = name;
  Sum sum{{"", gpu::demangle(name)}};
  auto& kernel = sum.recorded.kernel = {sum.id.name, shape.grid, shape.block};
  auto& params = sum.id.params;
  if (shape.block[0] > 0) {
    params = {{"grid", fmt::to_string(fmt::join(shape.grid, "x"))},
              {"block", fmt::to_string(fmt::join(shape.block, "x"))}};
    kernel.registers = work.registers;
    kernel.shared_bytes = work.shared_bytes;
    if (const auto code = code_.find(name); code != code_.end() && !code->second.hash.empty()) {
      kernel.code_hash = code->second.hash;
      kernel.instructions = code->second.instructions;
    }
  }
  if (shape.bytes > 0) params["bytes"] = fmt::to_string(shape.bytes);
  // CUPTI's own numbers also count graphs that are never launched.
  if (shape.graph > 0) params["graph"] = fmt::to_string(++graphs_);
  if (timeline_) sum.title = json_string(to_string(sum.id));
  return sums_.emplace(shape, std::move(sum)).first->second;
}

void Collector::add(const Work& work) {
  // A benchmark program gates, fills and flushes with kernels of its own.
  if (work.shape.name.starts_with(kOwnKernels)) return;
  if (work.start == 0 || work.end < work.start) {
    ++dropped_;
    return;
  }
  auto& sum = sum_of(work);
  sum.recorded.durations.add(work.end - work.start);
  overlap_.add(work.start, work.end);
  saw_nodes_ |= work.in_graph;
  windows_.add(work.call, {work.start, work.end});
  if (timeline_) timeline_->add(sum.title, work.lane, work.start, work.end);
}

void Collector::add_code(std::map<std::string, gpu::Code> code) {
  code_.merge(code);
  // Those that are left have a name that was known.
  for (const auto& [name, namesake] : code) {
    auto& hash = code_.at(name).hash;
    if (hash.empty() || hash == namesake.hash) continue;
    hash.clear();
    for (auto& [shape, sum] : sums_) {
      if (shape.name == name) sum.recorded.forget_code();
    }
  }
}

std::size_t Collector::range_named(std::string_view name) {
  if (name.empty()) name = "(unnamed range)";
  if (ranges_.size() >= kMostRangeNames && !range_names_.contains(name)) {
    pooled_ = true;
    name = "(other ranges)";
  }
  if (const auto found = range_names_.find(name); found != range_names_.end()) return found->second;
  const std::string text(name);
  ranges_.push_back({.id = {"", text, {{kRangeParam, "host"}}},
                     .recorded = {.kernel = {text}, .encloses = true},
                     .title = json_string(name)});
  return range_names_[text] = ranges_.size() - 1;
}

std::uint64_t Collector::open_range(std::string_view name, bool nested, Moment now) {
  if (open_.size() >= kMostOpenRanges) {
    ++dropped_;
    return ++opened_;
  }
  const auto& range = open_[++opened_] = {range_named(name), nested, now};
  windows_.open(now.call, opened_, range.name);
  return opened_;
}

void Collector::close_range(std::uint64_t range, Moment now) {
  const auto ended = open_.extract(range);
  if (!ended) return;
  const auto& [name, nested, since] = ended.mapped();
  const auto end = std::max(now.time, since.time);
  ranges_[name].recorded.durations.add(end - since.time);
  windows_.close(now.call, range);
  if (timeline_) {
    timeline_->add(ranges_[name].title, {-1, since.thread}, since.time, end, nested ? 0 : range);
  }
}

Snapshot Collector::snapshot() const {
  TraceData all{.dropped = dropped_, .dropped_events = timeline_ ? timeline_->dropped() : 0};
  all.overlap = overlap_.nanoseconds();
  for (const auto& [shape, sum] : sums_) all.add(sum.id, sum.recorded);
  std::vector<std::string> range_names;
  for (const auto& range : ranges_) {
    range_names.push_back(range.id.name);
    if (range.recorded.durations.count > 0) all.add(range.id, range.recorded);
  }
  if (!open_.empty()) {
    all.warn({warn::kOpenRange,
              fmt::format("the NVTX range \"{}\"{} had not ended when the program did, and only "
                          "ranges that end are timed.",
                          range_names[open_.begin()->second.name],
                          open_.size() > 1 ? fmt::format(" and {} more", open_.size() - 1) : "")});
  }
  if (pooled_) {
    all.warn({warn::kPooled,
              "there were too many launch shapes or range names, so the later ones "
              "share cases without params."});
  }
  if (saw_nodes_) {
    all.warn({warn::kGraphNodes,
              "kernels in graphs were timed one by one, which can add a few µs to "
              "each."});
  }
  return {std::move(all), windows_, std::move(range_names)};
}

void Snapshot::add_extents() {
  for (const auto& [number, durations] : windows.extents()) {
    const auto& name = range_names[number];
    sums.add({"", name, {{kRangeParam, "gpu"}}}, {{name}, durations, true});
  }
}

}  // namespace warpwatch::trace_data
