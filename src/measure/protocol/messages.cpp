#include "measure/protocol/messages.hpp"

#include "core/model/error.hpp"
#include "core/model/json_members.hpp"
#include "core/model/run_json.hpp"

namespace warpwatch::protocol {
namespace {

using Object = nlohmann::ordered_json;

void put_method(Object& json, const Method& method) {
  if (method.timer) json["timer"] = name_of(*method.timer);
  if (method.cache) json["cache"] = name_of(*method.cache);
  json["gated"] = method.gated;
  put(json, "traced", method.traced);
  put(json, "dirty", method.dirty);
  json["host_gaps"] = method.host_gaps;
}

Object request_json(const FindDevice& find) { return {{"do", "device"}, {"index", find.index}}; }
Object request_json(const Start& start) { return {{"do", "start"}, {"gpu", start.use_gpu}}; }
Object request_json(const Close&) { return {{"do", "close"}}; }
Object request_json(const Recover&) { return {{"do", "recover"}}; }
Object request_json(const TimeRound& round) {
  Object json{{"do", "round"}, {"samples", round.samples}, {"warm_up", round.warm_up}};
  put(json, "impl", round.impl);
  if (round.host_samples > 0) json["host_samples"] = round.host_samples;
  return json;
}
Object request_json(const Share& share) {
  Object json{{"do", "share"}};
  to_json(json, share.id);
  if (share.cache) json["cache"] = name_of(*share.cache);
  return json;
}
Object request_json(const Open& open) {
  Object json{{"do", "open"}};
  to_json(json, open.id);
  put_method(json, open.method);
  put(json, "compared", open.compared);
  return json;
}
Object request_json(const Next& next) {
  Object json{{"do", "next"}};
  put(json, "until", next.until);
  put(json, "samples", next.samples);
  put(json, "kernels", next.kernels);
  return json;
}

Method read_method(const Json& json) {
  Method method;
  json.read("timer", method.timer);
  json.read("cache", method.cache);
  json.read("gated", method.gated);
  json.read("traced", method.traced);
  json.read("dirty", method.dirty);
  json.read("host_gaps", method.host_gaps);
  return method;
}

void read(const Json& json, Request& request) {
  const auto verb = json["do"].string();
  if (verb == "device") {
    request = FindDevice{json["index"].as<int>()};
  } else if (verb == "start") {
    request = Start{json["gpu"].boolean()};
  } else if (verb == "share") {
    request = Share{read_case_id(json), read_method(json).cache};
  } else if (verb == "open") {
    Open open{read_case_id(json), read_method(json)};
    json.read("compared", open.compared);
    request = open;
  } else if (verb == "round") {
    TimeRound round{json["samples"].as<int>(), json["warm_up"].boolean()};
    json.read("impl", round.impl);
    json.read("host_samples", round.host_samples);
    request = round;
  } else if (verb == "close") {
    request = Close{};
  } else if (verb == "recover") {
    request = Recover{};
  } else if (verb == "next") {
    Next next;
    if (const auto until = json.find("until")) next.until = read_case_id(*until);
    if (const auto samples = json.find("samples")) next.samples = read_samples(*samples);
    for (const auto& item : json.items("kernels")) next.kernels.push_back(read_kernel(item));
    request = next;
  } else {
    json["do"].fail("unknown request");
  }
}

void read(const Json& json, Hello& hello) {
  if (const auto version = json["protocol"].integer(); version > kVersion) {
    throw Error("it speaks protocol {}, and this warpwatch only {}; use a newer warpwatch", version,
                kVersion);
  }
  hello.suite = json["suite"].string();
  for (const auto& item : json.items("capabilities")) hello.capabilities.insert(item.string());
  for (const auto& item : json["cases"].items()) {
    auto& info = hello.cases.emplace_back(CaseInfo{read_case_id(item), false});
    item.read("gpu", info.needs_gpu);
    item.read("timeout", info.timeout);
    item.read("open_timeout", info.open_timeout);
    item.read("version", info.version);
    if (!hello.capabilities.contains("sweep")) continue;
    item.read("baseline", info.baseline);
    item.read("accepts", info.accepts);
    if (!info.baseline.empty() && impl_of(info.id).empty()) {
      item.fail("a case with a baseline needs the param impl");
    }
  }
}

void read(const Json& json, DeviceFound& found) {
  if (const auto gpu = json.find("gpu")) found.gpu = read_gpu(*gpu);
  json.read("absence", found.absence);
}

void read(const Json&, Started&) {}

// A benchmark that swallows its failure goes on to send some other reply.
void read(const Json& json, Recovered&) {
  if (!json["recovered"].boolean()) json.fail("it has not recovered");
}

void read(const Json& json, Reached& reached) {
  const auto at = json.find("at");
  if (!at) return;
  reached.at = {read_case_id(*at), false};
  at->read("gpu", reached.at->needs_gpu);
}

void read(const Json& json, Opened& opened) {
  opened.method = {json["timer"].as<Timer>(), json["cache"].as<Cache>(), json["gated"].boolean()};
  json.read("traced", opened.method.traced);
  json.read("dirty", opened.method.dirty);
  opened.method.host_gaps = true;
  json.read("host_gaps", opened.method.host_gaps);
  opened.sample_seconds = json["sample_seconds"].number();
  json.read("power_hungry", opened.power_hungry);
  json.read("warm", opened.warm);
  json.read("repeatable", opened.repeatable);
  json.read("foreign", opened.foreign);
  json.read("timing", opened.timing);
}

void read(const Json& json, Round& round) {
  round.samples = read_samples(json["samples"]);
  if (round.samples.empty()) json.fail("the round has no samples");
  if (const auto wall = json.find("wall")) round.wall = read_samples(*wall);
  if (const auto host = json.find("host")) round.host = read_samples(*host);
  if (const auto conditions = json.find("conditions")) {
    round.conditions = read_conditions(*conditions);
  }
}

void read(const Json& json, Closed& closed) {
  json.read("flops", closed.flops);
  json.read("bytes", closed.bytes);
  json.read("peak_flops", closed.peak_flops);
  for (const auto& item : json.items("kernels")) closed.kernels.push_back(read_kernel(item));
  for (const auto& item : json.items("metrics")) closed.metrics.push_back(read_result(item));
  for (const auto& item : json.items("warnings")) closed.warnings.push_back(read_warning(item));
  if (const auto work = json.find("work")) closed.work = read_work(*work);
  if (const auto gaps = json.find("gaps")) closed.gaps = read_gaps(*gaps);
}

}  // namespace

std::string encode(const Request& request) {
  return dump(std::visit([](const auto& one) { return request_json(one); }, request));
}

std::string encode(const Hello& hello) {
  auto cases = Object::array();
  for (const auto& info : hello.cases) {
    auto& json = cases.emplace_back(info.id);
    put(json, "gpu", info.needs_gpu);
    put(json, "timeout", info.timeout);
    put(json, "open_timeout", info.open_timeout);
    put(json, "version", info.version);
    put(json, "baseline", info.baseline);
    put(json, "accepts", info.accepts);
  }
  return dump({{"protocol", kVersion},
               {"suite", hello.suite},
               {"capabilities", hello.capabilities},
               {"cases", cases}});
}

std::string encode(const DeviceFound& found) {
  return dump(found.gpu ? Object{{"gpu", *found.gpu}} : Object{{"absence", found.absence}});
}

std::string encode(const Started&) { return "{}"; }
std::string encode(const Recovered&) { return dump({{"recovered", true}}); }

std::string encode(const Opened& opened) {
  Object json{{"sample_seconds", opened.sample_seconds}};
  put_method(json, opened.method);
  put(json, "power_hungry", opened.power_hungry);
  put(json, "warm", opened.warm);
  put(json, "repeatable", opened.repeatable);
  put(json, "foreign", opened.foreign);
  if (opened.timing > 0) json["timing"] = opened.timing;
  return dump(json);
}

std::string encode(const Round& round) {
  Object json{{"samples", round.samples}};
  put(json, "wall", round.wall);
  put(json, "host", round.host);
  put(json, "conditions", round.conditions);
  return dump(json);
}

std::string encode(const Closed& closed) {
  auto json = Object::object();
  put(json, "flops", closed.flops);
  put(json, "bytes", closed.bytes);
  put(json, "peak_flops", closed.peak_flops);
  put(json, "kernels", closed.kernels);
  put(json, "metrics", closed.metrics);
  put(json, "warnings", closed.warnings);
  put(json, "work", closed.work);
  put(json, "gaps", closed.gaps);
  return dump(json);
}

std::string encode(const Reached& reached) {
  if (!reached.at) return "{}";
  Object at = reached.at->id;
  put(at, "gpu", reached.at->needs_gpu);
  return dump({{"at", at}});
}

std::string encode(const CaseEnded& stopped) {
  return dump({{"status", name_of(stopped.status)}, {"reason", stopped.what()}});
}

template <class Message>
Message decode(std::string_view line) {
  std::optional<Message> message;
  for_each_json(line, "message", [&](const Json& json) {
    auto status = Status::ok;
    json.read("status", status);
    if (status != Status::ok) throw CaseEnded(status, json["reason"].string());
    read(json, message.emplace());
  });
  if (!message) throw Error("an empty message");
  return std::move(*message);
}

template Request decode(std::string_view);
template Hello decode(std::string_view);
template DeviceFound decode(std::string_view);
template Started decode(std::string_view);
template Opened decode(std::string_view);
template Round decode(std::string_view);
template Closed decode(std::string_view);
template Reached decode(std::string_view);
template Recovered decode(std::string_view);

}  // namespace warpwatch::protocol
