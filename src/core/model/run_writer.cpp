#include "core/model/json_members.hpp"
#include "core/model/run_json.hpp"

namespace warpwatch {
namespace {

nlohmann::ordered_json launches_json(const std::vector<Launch>& launches) {
  auto all = nlohmann::ordered_json::array();
  for (const auto& launch : launches) {
    auto& json = all.emplace_back();
    put(json, "pair", launch.pair);
    put(json, "process", launch.process);
    put(json, "work", launch.work);
    put(json, "gaps", launch.gaps);
    json["rounds"] = launch.rounds;
  }
  return all;
}

/// Figures that follow from the others, for the convenience of scripts. They are not read back.
void put_derived(nlohmann::ordered_json& json, const Result& result) {
  if (result.status != Status::ok || result.value <= 0) return;
  if (result.flops) json["flops_per_second"] = *result.flops / result.value;
  if (result.bytes) json["bytes_per_second"] = *result.bytes / result.value;
  put(json, "kernel_time", result.kernel_time());
}

nlohmann::ordered_json placing_json(const Placing& placing) {
  nlohmann::ordered_json json{{"place", placing.place}, {"rank", placing.rank}};
  put(json, "dropped", placing.dropped);
  put(json, "baseline", placing.baseline);
  put(json, "speedup", placing.speedup);
  if (placing.interval) json["interval"] = {placing.interval->low, placing.interval->high};
  return json;
}

nlohmann::ordered_json judging_json(const Judging& judging) {
  auto json = nlohmann::ordered_json::object();
  put(json, "threshold", judging.thresholds.general);
  for (const auto& [glob, threshold] : judging.thresholds.by_glob) {
    json["thresholds"].push_back({{"glob", glob}, {"threshold", threshold}});
  }
  put(json, "looks", judging.stopping.looks);
  put(json, "share", judging.stopping.share);
  put(json, "cut_at", judging.stopping.cut_at);
  return json;
}

}  // namespace

void to_json(nlohmann::ordered_json& json, const CaseId& id) {
  put(json, "suite", id.suite);
  json["name"] = id.name;
  json["params"] = id.params;
}

void to_json(nlohmann::ordered_json& json, const Kernel& kernel) {
  json = {{"name", kernel.name},
          {"grid", kernel.grid},
          {"block", kernel.block},
          {"registers", kernel.registers},
          {"shared_bytes", kernel.shared_bytes}};
  put(json, "local_bytes", kernel.local_bytes);
  put(json, "occupancy", kernel.occupancy);
  put(json, "code_hash", kernel.code_hash);
  json["count"] = kernel.count;
  json["time"] = kernel.time;
  put(json, "instructions", kernel.instructions);
}

void to_json(nlohmann::ordered_json& json, const Conditions& conditions) {
  json = {{"sm_mhz_min", conditions.sm_mhz_min},
          {"sm_mhz_max", conditions.sm_mhz_max},
          {"memory_mhz", conditions.memory_mhz},
          {"celsius", conditions.celsius},
          {"throttling", conditions.throttling}};
}

void to_json(nlohmann::ordered_json& json, const Work& work) {
  json = {{"kernels", work.kernels}, {"arguments", work.arguments}, {"inputs", work.inputs}};
}

void to_json(nlohmann::ordered_json& json, const Gaps& gaps) {
  json = {{"seconds", gaps.seconds}};
  put(json, "control", gaps.control);
}

void to_json(nlohmann::ordered_json& json, const Warning& warning) {
  json = {{"kind", warning.kind.word()}, {"text", warning.text}};
}

void to_json(nlohmann::ordered_json& json, const Gpu& gpu) {
  json["name"] = gpu.name;
  put(json, "uuid", gpu.uuid);
  put(json, "driver", gpu.driver);
  put(json, "toolkit", gpu.toolkit);
  put(json, "cupti", gpu.cupti);
  put(json, "capability", gpu.capability);
  put(json, "multiprocessors", gpu.multiprocessors);
  put(json, "max_sm_mhz", gpu.max_sm_mhz);
  put(json, "l2_bytes", gpu.l2_bytes);
  put(json, "memory_bytes", gpu.memory_bytes);
  put(json, "peak_bytes_per_second", gpu.peak_bytes_per_second);
}

void to_json(nlohmann::ordered_json& json, const Result& result) {
  to_json(json, result.id);
  json["metric"] = result.metric;
  json["unit"] = result.unit;
  json["better"] = name_of(result.better);
  json["status"] = name_of(result.status);
  put(json, "reason", result.reason);
  if (result.cause != Cause::benchmark) json["cause"] = name_of(result.cause);
  const bool ok = result.status == Status::ok;
  if (ok) json["value"] = result.value;
  if (ok && result.interval) json["interval"] = {result.interval->low, result.interval->high};
  if (ok) put(json, "rounding", result.rounding);
  // A reader takes a size to be exact unless it is told otherwise.
  if (result.exact || result.unit == "B") json["exact"] = result.exact;
  if (const auto& noise = result.noise)
    json["noise"] = {{"deviation", noise->deviation}, {"runs", noise->runs}};
  put(json, "timer", result.timer.word());
  put(json, "cache", result.cache.word());
  put(json, "gated", result.gated);
  put(json, "traced", result.traced);
  if (const auto& method = result.method; method != Method{}) {
    json["method"] = {{"timing", method.timing}, {"estimator", method.estimator}};
  }
  put(json, "flops", result.flops);
  put(json, "bytes", result.bytes);
  put_derived(json, result);
  put(json, "peak_share", result.peak_share);
  put(json, "kernels", result.kernels);
  put(json, "conditions", result.conditions);
  put(json, "profile", result.profile);
  put(json, "functions", result.functions);
  put(json, "warnings", result.warnings);
  if (ok && result.placing) json["placing"] = placing_json(*result.placing);
  if (ok && !result.launches.empty()) json["launches"] = launches_json(result.launches);
}

void to_json(nlohmann::ordered_json& json, const SeriesKey& key) {
  to_json(json, key.id);
  json["metric"] = key.metric;
  json["unit"] = key.unit;
  put(json, "machine", key.machine);
  put(json, "gpu", key.gpu);
  put(json, "timer", key.timer.word());
  put(json, "cache", key.cache.word());
}

void to_json(nlohmann::ordered_json& json, const Ack& ack) {
  to_json(json, ack.series);
  put(json, "commit", ack.commit);
  if (ack.date) json["date"] = to_string(*ack.date);
  json["before"] = ack.before;
  json["after"] = ack.after;
  json["reason"] = ack.reason;
}

void to_json(nlohmann::ordered_json& json, const Run& run) {
  json = {{"warpwatch", kRunFormat}};
  put(json, "id", run.id);
  put(json, "commit", run.commit);
  put(json, "branch", run.branch);
  if (run.dirty || !run.commit.empty()) json["dirty"] = run.dirty;
  put(json, "pull_request", run.pull_request);
  if (run.date) json["date"] = to_string(*run.date);
  if (run.measured) json["measured"] = to_string(*run.measured);
  put(json, "seconds", run.seconds);
  auto& machine = json["machine"];
  machine["name"] = run.machine.name;
  put(machine, "cpu", run.machine.cpu);
  put(machine, "os", run.machine.os);
  put(machine, "gpu", run.machine.gpu);
  put(json, "pairing", run.pairing);
  if (run.judging) json["judging"] = judging_json(*run.judging);
  put(json, "tags", run.tags);
  // Without this member, a reader takes a tag of that name for the shard.
  if (!run.shard.empty() || run.tags.contains("shard")) json["shard"] = run.shard;
  put(json, "arguments", run.arguments);
  put(json, "warnings", run.warnings);
  put(json, "acks", run.acks);
  json["results"] = run.results;
}

std::string to_json_line(const Run& run) { return dump(run); }

}  // namespace warpwatch
