#include <algorithm>
#include <cmath>

#include "core/model/run_json.hpp"
#include "core/model/units.hpp"
#include "core/model/warning_kinds.hpp"

namespace warpwatch {
namespace {

void read_shape(const Json& json, std::string_view key, std::array<int, 3>& shape) {
  const auto items = json.items(key);
  if (items.size() > shape.size()) json[key].fail("expected at most three numbers");
  for (std::size_t i = 0; i < items.size(); ++i) shape.at(i) = items[i].as<int>();
}

std::vector<Launch> read_launches(const Json& json, double scale) {
  std::vector<Launch> launches;
  for (const auto& item : json.items("launches")) {
    Launch launch;
    item.read("pair", launch.pair);
    item.read("process", launch.process);
    if (const auto work = item.find("work")) launch.work = read_work(*work);
    if (const auto gaps = item.find("gaps")) launch.gaps = read_gaps(*gaps);
    for (const auto& round : item["rounds"].items()) {
      auto samples = read_samples(round);
      for (double& sample : samples) sample *= scale;
      if (!samples.empty()) launch.rounds.push_back(std::move(samples));
    }
    if (launch.rounds.empty()) item.fail("the launch has no samples");
    launches.push_back(std::move(launch));
  }
  return launches;
}

std::optional<Interval> read_interval(const Json& json, double scale) {
  const auto interval = json.find("interval");
  if (!interval) return std::nullopt;
  const auto ends = read_samples(*interval);
  if (ends.size() != 2) interval->fail("expected [low, high]");
  return Interval{ends[0] * scale, ends[1] * scale};
}

Placing read_placing(const Json& json) {
  Placing placing{json["place"].as<int>(), json["rank"].as<int>()};
  json.read("dropped", placing.dropped);
  json.read("baseline", placing.baseline);
  json.read("speedup", placing.speedup);
  placing.interval = read_interval(json, 1);
  return placing;
}

void read_measurement(const Json& json, double scale, Result& result) {
  result.launches = read_launches(json, scale);
  const auto value = json.find("value");
  if (value && std::isfinite(value->number() * scale)) {
    result.value = value->number() * scale;
    result.interval = read_interval(json, scale);
  } else if (!result.launches.empty()) {
    result.summarize();
  } else if (json.has("value")) {
    result.status = Status::failed;
    result.reason = fmt::format("the file gives its value as {}", json["value"].text());
  } else {
    json.fail(R"(a result that is ok needs "value" or "launches")");
  }
}

/// A size that never varied was counted, not measured.
bool looks_exact(const Result& result) {
  return result.unit == "B" && std::ranges::all_of(result.launches, [&](const Launch& launch) {
           return std::ranges::all_of(launch.samples(),
                                      [&](double x) { return x == result.value; });
         });
}

double read_share(const Json& json) {
  if (!std::isfinite(json.number()) || json.number() < 0) json.fail("expected 0 or more");
  return json.number();
}

Judging read_judging(const Json& json) {
  Judging judging;
  auto& [thresholds, stopping] = judging;
  if (const auto general = json.find("threshold")) thresholds.general = read_share(*general);
  for (const auto& item : json.items("thresholds")) {
    thresholds.by_glob.push_back({item["glob"].string(), read_share(item["threshold"])});
  }
  for (const auto& look : json.items("looks")) stopping.looks.push_back(look.as<int>());
  json.read("share", stopping.share);
  json.read("cut_at", stopping.cut_at);
  const double spent = stopping.share * static_cast<double>(stopping.looks.size());
  const bool sound = spent >= 1e-6 && spent < 1;
  if (!stopping.looks.empty() && !sound) {
    json.fail("the looks' shares must add up to more than 0 and less than 1");
  }
  return judging;
}

Machine read_machine(const Json& json) {
  if (json.is_string()) return {json.string()};
  Machine machine;
  json.read("name", machine.name);
  json.read("cpu", machine.cpu);
  json.read("os", machine.os);
  if (const auto gpu = json.find("gpu")) machine.gpu = read_gpu(*gpu);
  return machine;
}

/// The first run files named their shard in a tag. Any other tag of that name is the user's.
void read_shard(const Json& json, Run& run) {
  json.read("shard", run.shard);
  const auto tag = run.tags.find("shard");
  if (json.has("shard") || tag == run.tags.end()) return;
  const auto& text = tag->second;
  if (std::ranges::count(text, '/') == 1 && text.find_first_not_of("0123456789/") == text.npos) {
    run.shard = run.tags.extract(tag).mapped();
  }
}

}  // namespace

Params read_strings(const Json& json, std::string_view key) {
  Params strings;
  if (const auto object = json.find(key)) {
    for (const auto& [name, value] : object->members()) strings.emplace(name, value.text());
  }
  return strings;
}

void read_date(const Json& json, std::string_view key, std::optional<Date>& date) {
  const auto member = json.find(key);
  if (!member) return;
  date = parse_date(member->string());
  if (!date) {
    member->fail(fmt::format("\"{:.60}\" is not a date; write it as 2026-03-01T04:00:00+00:00",
                             member->string()));
  }
}

std::vector<double> read_samples(const Json& json) {
  const auto items = json.items();
  std::vector<double> samples;
  samples.reserve(items.size());
  for (const auto& item : items) {
    samples.push_back(item.number());
    if (!std::isfinite(samples.back())) item.fail("expected a finite number");
  }
  return samples;
}

CaseId read_case_id(const Json& json) {
  CaseId id{"", json["name"].string(), read_strings(json, "params")};
  json.read("suite", id.suite);
  return id;
}

Kernel read_kernel(const Json& json) {
  Kernel kernel{json["name"].string()};
  read_shape(json, "grid", kernel.grid);
  read_shape(json, "block", kernel.block);
  json.read("registers", kernel.registers);
  json.read("shared_bytes", kernel.shared_bytes);
  json.read("local_bytes", kernel.local_bytes);
  json.read("occupancy", kernel.occupancy);
  json.read("code_hash", kernel.code_hash);
  json.read("count", kernel.count);
  json.read("time", kernel.time);
  if (const auto mix = json.find("instructions")) kernel.instructions = read_instruction_mix(*mix);
  return kernel;
}

Conditions read_conditions(const Json& json) {
  Conditions conditions;
  json.read("sm_mhz_min", conditions.sm_mhz_min);
  json.read("sm_mhz_max", conditions.sm_mhz_max);
  json.read("memory_mhz", conditions.memory_mhz);
  json.read("celsius", conditions.celsius);
  for (const auto& reason : json.items("throttling")) conditions.throttling.insert(reason.string());
  return conditions;
}

Work read_work(const Json& json) {
  return {json["kernels"].string(), json["arguments"].string(), json["inputs"].string()};
}

Gaps read_gaps(const Json& json) {
  Gaps gaps{json["seconds"].number()};
  json.read("control", gaps.control);
  const double control = gaps.control.value_or(1);
  if (!std::isfinite(gaps.seconds + control) || gaps.seconds < 0 || control <= 0) {
    json.fail("expected seconds of at least 0, and a control above 0");
  }
  return gaps;
}

Warning read_warning(const Json& json) {
  if (json.is_string()) return {warn::kNote, json.string()};
  return {WarningKind(json["kind"].string()), json["text"].string()};
}

Gpu read_gpu(const Json& json) {
  if (json.is_string()) return {json.string()};
  Gpu gpu;
  json.read("name", gpu.name);
  json.read("uuid", gpu.uuid);
  json.read("driver", gpu.driver);
  json.read("toolkit", gpu.toolkit);
  json.read("cupti", gpu.cupti);
  json.read("capability", gpu.capability);
  json.read("multiprocessors", gpu.multiprocessors);
  json.read("max_sm_mhz", gpu.max_sm_mhz);
  json.read("l2_bytes", gpu.l2_bytes);
  json.read("memory_bytes", gpu.memory_bytes);
  json.read("peak_bytes_per_second", gpu.peak_bytes_per_second);
  return gpu;
}

/// Version 0.1 wrote no `cause`, only these reasons.
Cause cause_in(const std::string& reason) {
  if (reason.starts_with("no GPU: ")) return Cause::no_gpu;
  if (reason == "the budget ran out before it was reached") return Cause::budget;
  return reason == "interrupted before it was reached" ? Cause::interrupted : Cause::benchmark;
}

Result read_result(const Json& json) {
  const auto unit = unit_of(json["unit"].string());
  Result result{read_case_id(json), json["metric"].string(), unit.base, direction_of(unit.base)};
  json.read("better", result.better);
  json.read("status", result.status);
  json.read("reason", result.reason);
  // A later version may know more causes.
  if (const auto cause = json.find("cause"); cause && cause->is_string()) {
    result.cause = from_name<Cause>(cause->string()).value_or(Cause::benchmark);
  } else {
    result.cause = cause_in(result.reason);
  }
  if (const auto method = json.find("method")) {
    method->read("timing", result.method.timing);
    method->read("estimator", result.method.estimator);
  }
  if (result.status == Status::ok) read_measurement(json, unit.scale, result);
  result.exact = looks_exact(result);
  json.read("exact", result.exact);
  if (const auto step = json.find("rounding")) result.rounding = read_share(*step) * unit.scale;
  if (const auto noise = json.find("noise")) {
    result.noise = {read_share((*noise)["deviation"]), (*noise)["runs"].as<int>()};
  }
  if (const auto word = json.find("timer")) result.timer = TimerName(word->string());
  if (const auto word = json.find("cache")) result.cache = CacheName(word->string());
  json.read("gated", result.gated);
  json.read("traced", result.traced);
  json.read("flops", result.flops);
  json.read("bytes", result.bytes);
  json.read("peak_share", result.peak_share);
  for (const auto& item : json.items("kernels")) result.kernels.push_back(read_kernel(item));
  if (const auto item = json.find("conditions")) result.conditions = read_conditions(*item);
  if (const auto item = json.find("profile")) result.profile = read_profile(*item);
  if (const auto functions = json.find("functions")) {
    for (const auto& [name, share] : functions->members()) {
      result.functions[name] = read_share(share) * unit.scale;
    }
  }
  for (const auto& item : json.items("warnings")) result.warnings.push_back(read_warning(item));
  if (const auto item = json.find("placing"); item && result.status == Status::ok) {
    result.placing = read_placing(*item);
  }
  return result;
}

SeriesKey read_series_key(const Json& json) {
  SeriesKey key{read_case_id(json), json["metric"].string(), json["unit"].string()};
  json.read("machine", key.machine);
  json.read("gpu", key.gpu);
  if (const auto word = json.find("timer")) key.timer = TimerName(word->string());
  if (const auto word = json.find("cache")) key.cache = CacheName(word->string());
  return key;
}

Ack read_ack(const Json& json) {
  Ack ack{read_series_key(json)};
  json.read("commit", ack.commit);
  read_date(json, "date", ack.date);
  ack.before = json["before"].number();
  ack.after = json["after"].number();
  if (!std::isfinite(ack.before - ack.after)) json.fail("expected finite levels");
  ack.reason = json["reason"].string();
  return ack;
}

Run read_run(const Json& json) {
  if (const auto version = json["warpwatch"]; version.integer() != kRunFormat) {
    version.fail(fmt::format("this warpwatch reads format {}, not {}; use a newer one", kRunFormat,
                             version.integer()));
  }
  Run run;
  json.read("id", run.id);
  json.read("commit", run.commit);
  json.read("branch", run.branch);
  json.read("dirty", run.dirty);
  json.read("pull_request", run.pull_request);
  read_date(json, "date", run.date);
  read_date(json, "measured", run.measured);
  json.read("seconds", run.seconds);
  if (const auto machine = json.find("machine")) run.machine = read_machine(*machine);
  json.read("pairing", run.pairing);
  if (const auto judging = json.find("judging")) run.judging = read_judging(*judging);
  run.tags = read_strings(json, "tags");
  read_shard(json, run);
  if (json.find("arguments")) run.arguments = read_strings(json, "arguments");
  for (const auto& item : json.items("warnings")) run.warnings.push_back(read_warning(item));
  for (const auto& item : json.items("acks")) run.acks.push_back(read_ack(item));
  const auto items = json["results"].items();
  run.results.reserve(items.size());
  for (const auto& item : items) run.results.push_back(read_result(item));
  if (const auto twice = find_duplicate(run.results)) {
    const auto& result = run.results[*twice];
    items[*twice].fail(
        fmt::format("the {} of {} is given twice; tell them apart by suite or params",
                    result.metric, to_string(result.id)));
  }
  return run;
}

}  // namespace warpwatch
