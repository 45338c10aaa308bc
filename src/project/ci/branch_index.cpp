#include "project/ci/branch_index.hpp"

#include <nlohmann/json.hpp>

#include "core/model/run_json.hpp"
#include "core/text/log.hpp"
#include "core/text/steps.hpp"

namespace warpwatch::ci {
namespace {

/// No clone fetches a ref outside the branches and tags. A new layout gets a new number.
constexpr const char* kIndexRef = "refs/warpwatch/index-1";
/// A job says why it is slow if it has to read more run files than this.
constexpr std::size_t kUsualNewFiles = 10;

std::string name_in(const std::string& path) { return path.substr(path.find('/') + 1); }

/// A damaged entry counts as missing, and is made again.
void read_entries(const RemoteRef& ref, const RemoteRef::Files& files,
                  const std::function<void(const std::string&, std::string_view)>& take) {
  ref.read(files, [&](const std::string& path, std::string_view text) {
    take_all({[&] { take(path, text); }});
  });
}

/// The run with only the wanted results; nothing if it lacks one.
std::optional<Run> excerpt_of(Run run, const BranchIndex::Wanted& wanted) {
  std::map<SeriesKey, Result> results;
  for (auto& result : std::exchange(run.results, {})) {
    auto key = series_of(run.machine, result);
    results.emplace(std::move(key), std::move(result));
  }
  for (const auto& keys : wanted) {
    const auto key = std::ranges::find_if(keys, [&](const auto& k) { return results.contains(k); });
    if (key == keys.end()) return std::nullopt;
    run.results.push_back(std::move(results.extract(*key).mapped()));
  }
  return run;
}

}  // namespace

std::string BranchIndex::Place::excerpt() const {
  return line == 0 ? "excerpts/" + hash : fmt::format("excerpts/{}-{}", hash, line);
}

BranchIndex::BranchIndex(const Clone& clone, const DataBranch& data)
    : data_(&data), ref_(clone, kIndexRef) {
  auto files = data.run_files("runs");
  files.merge(data.run_files("acks"));
  auto values = read_values();

  auto missing = files;
  std::erase_if(missing, [&](const auto& file) { return values.contains(file.second); });
  if (missing.size() > kUsualNewFiles) {
    log::say(fmt::format("indexing {} files of {}, once", missing.size(), kDataBranch));
  }
  RemoteRef::Texts changes;
  data.read(missing, [&](const std::string& path, std::vector<Run> runs) {
    store::SeriesLists lists;
    std::vector<store::RunValues> own;
    std::string text;
    for (auto& run : runs) {
      text += dump(own.emplace_back(store::RunValues::of(std::move(run), lists))) + '\n';
    }
    for (auto& [digest, list] : lists) {
      if (table_.has_list(digest)) continue;
      table_.add_list(digest, list, path);
      changes["lists/" + digest] = std::move(list);
    }
    changes["values/" + files[path]] = std::move(text);
    values[files[path]] = std::move(own);
  });

  std::set<std::string> used;
  for (const auto& [path, hash] : files) {
    // A second copy of a file adds nothing.
    if (!used.insert(hash).second) continue;
    std::size_t line = 0;
    for (auto& run : values[hash]) {
      used.insert(run.list);
      places_[table_.add(std::move(run))] = {path, hash, line++};
    }
  }
  for (const char* folder : {"values", "lists"}) {
    for (const auto& [path, hash] : ref_.list(folder)) {
      if (!used.contains(name_in(path))) changes[path] = std::nullopt;
    }
  }
  save(changes);
}

BranchIndex::FileValues BranchIndex::read_values() {
  FileValues values;
  auto files = ref_.list("lists");
  files.merge(ref_.list("values"));
  read_entries(ref_, files, [&](const std::string& path, std::string_view text) {
    if (path.starts_with("lists/")) return table_.add_list(name_in(path), text, path);
    std::vector<store::RunValues> runs;
    for_each_json(text, path, [&](const Json& json) {
      if (!table_.fits(runs.emplace_back(store::RunValues::from_json(json)))) {
        json.fail("the values do not fit their list");
      }
    });
    values[name_in(path)] = std::move(runs);
  });
  return values;
}

void BranchIndex::save(const RemoteRef::Texts& changes) {
  // Without these entries the next job is slower, and no less right.
  if (!changes.empty()) take_all({[&] { ref_.push(changes, "Index the data branch"); }});
}

void BranchIndex::read_runs(const std::set<std::int64_t>& numbers,
                            const std::function<void(std::int64_t, Run)>& take) const {
  DataBranch::Files files;
  std::multimap<std::string, std::int64_t> by_path;
  for (const auto number : numbers) {
    const auto& place = places_.at(number);
    files[place.path] = place.hash;
    by_path.emplace(place.path, number);
  }
  data_->read(files, [&](const std::string& path, std::vector<Run> runs) {
    const auto [first, end] = by_path.equal_range(path);
    for (auto one = first; one != end; ++one) {
      take(one->second, std::move(runs.at(places_.at(one->second).line)));
    }
  });
}

BranchIndex::ByRun<Run> BranchIndex::excerpts(const ByRun<Wanted>& wanted) {
  std::map<std::string, std::int64_t> numbers;
  for (const auto& [number, series] : wanted) numbers[places_.at(number).excerpt()] = number;
  RemoteRef::Texts changes;
  RemoteRef::Files kept;
  for (const auto& [path, hash] : ref_.list("excerpts")) {
    if (numbers.contains(path)) {
      kept[path] = hash;
    } else {
      changes[path] = std::nullopt;
    }
  }
  ByRun<Run> found;
  read_entries(ref_, kept, [&](const std::string& path, std::string_view text) {
    const auto number = numbers.at(path);
    for_each_json(text, path, [&](const Json& json) {
      if (auto run = excerpt_of(read_run(json), wanted.at(number))) found[number] = *std::move(run);
    });
  });

  std::set<std::int64_t> missing;
  for (const auto& [number, series] : wanted) {
    if (!found.contains(number)) missing.insert(number);
  }
  read_runs(missing, [&](std::int64_t number, Run whole) {
    auto run = excerpt_of(std::move(whole), wanted.at(number));
    if (!run) return;
    changes[places_.at(number).excerpt()] = to_json_line(*run) + '\n';
    found[number] = *std::move(run);
  });
  save(changes);
  return found;
}

}  // namespace warpwatch::ci
