#include "data/store/run_values.hpp"

#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "core/model/run_json.hpp"
#include "core/model/strings.hpp"
#include "data/store/rows.hpp"
#include "data/store/suite_names.hpp"

namespace warpwatch::store {

RunValues RunValues::of(Run run, SeriesLists& lists) {
  auto results = std::exchange(run.results, {});
  RunValues own{std::move(run)};
  std::string list;
  for (auto& result : results) {
    if (result.status != Status::ok) {
      own.rest.results.push_back(std::move(result));
      continue;
    }
    list.append(key_text(series_of(own.rest.machine, result))).append("\n");
    own.flags.push_back(flags_of(result).packed());
    own.values.push_back(result.value);
  }
  own.set_list(std::move(list), lists);
  return own;
}

void RunValues::set_list(std::string text, SeriesLists& lists) {
  const auto hash = XXH3_128bits(text.data(), text.size());
  list = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  lists.try_emplace(list, std::move(text));
}

RunValues RunValues::from_json(const Json& json) {
  RunValues run{read_run(json["run"]), json["list"].string(), {}, read_samples(json["values"])};
  const auto flags = json["flags"].items();
  if (flags.size() != run.values.size()) json.fail("expected flags for each value");
  run.flags.reserve(flags.size());
  for (const auto& item : flags) run.flags.push_back(item.integer());
  return run;
}

void to_json(nlohmann::ordered_json& json, const RunValues& run) {
  json = {{"run", run.rest}, {"list", run.list}, {"flags", run.flags}, {"values", run.values}};
}

void ValueTable::add_list(const std::string& digest, std::string_view text,
                          std::string_view origin) {
  std::vector<std::uint32_t> list;
  for (auto& line : split(text, '\n')) {
    if (line.empty()) continue;
    auto known = keys_by_text_.find(line);
    if (known == keys_by_text_.end()) {
      keys_.push_back(key_from(line, origin));
      known = keys_by_text_.emplace(std::move(line), keys_.size() - 1).first;
    }
    list.push_back(known->second);
  }
  lists_[digest] = std::move(list);
}

bool ValueTable::fits(const RunValues& run) const {
  return has_list(run.list) && lists_.at(run.list).size() == run.values.size();
}

std::int64_t ValueTable::add(RunValues run) {
  if (!fits(run)) {
    throw Error("the values of a run of {} do not fit their list of series",
                short_hash(run.rest.commit));
  }
  const auto acks = std::exchange(run.rest.acks, {});
  for (const auto& ack : acks) add(ack);
  if (!acks.empty() && run.values.empty() && run.rest.results.empty()) return 0;
  runs_.push_back(std::move(run));
  return std::ssize(runs_);
}

void ValueTable::add(const Ack& ack) { acks_[change_text(ack)] = ack; }

Snapshot ValueTable::snapshot(const std::function<bool(const Run&)>& wanted) const {
  Snapshot snapshot;
  for (const auto& [change, ack] : acks_) snapshot.acks.push_back(ack);
  std::vector<std::size_t> places(keys_.size(), SIZE_MAX);
  std::int64_t number = 0;
  for (const auto& run : runs_) {
    ++number;
    if (!wanted(run.rest)) continue;
    snapshot.runs.emplace_back(Entry{number, run.rest}).header.results = {};
    const auto& list = lists_.at(run.list);
    for (std::size_t i = 0; i < list.size(); ++i) {
      auto& place = places[list[i]];
      if (place == SIZE_MAX) {
        place = snapshot.series.size();
        snapshot.series.push_back({keys_[list[i]]});
      }
      add_point(snapshot.series[place], snapshot.runs.size() - 1, run.flags[i], run.values[i]);
    }
  }
  join_continued_series(snapshot);
  return snapshot;
}

Run ValueTable::summary(const Entry& entry) const {
  const auto& own = at(entry);
  const auto& list = lists_.at(own.list);
  Run run = own.rest;
  for (std::size_t i = 0; i < list.size(); ++i) {
    run.results.push_back(
        summary_result(keys_[list[i]], Flags::unpack(own.flags[i]), own.values[i], std::nullopt));
  }
  return run;
}

}  // namespace warpwatch::store
