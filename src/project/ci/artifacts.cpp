#include "project/ci/artifacts.hpp"

#include "core/model/run_json.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/os/files.hpp"
#include "measure/shards/merge.hpp"
#include "project/ci/samples_file.hpp"

namespace warpwatch::ci {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStart = "shard-";
constexpr std::string_view kBetween = "-of-";
/// For the run files together, and again for the samples that are kept apart from them.
constexpr std::uintmax_t kMostGibibytes = 2;

fs::path samples_beside(fs::path file) { return file.replace_extension(".samples"); }

/// By index, with an empty path for each one that is missing.
std::vector<fs::path> shard_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::uintmax_t bytes = 0;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const auto stem = entry.path().stem().string();
    if (!stem.starts_with(kStart) || entry.path().extension() != ".jsonl") continue;
    const auto shard = Shard::parse(stem.substr(kStart.size()), kBetween);
    if (!shard) continue;
    if (!is_regular_file(entry.symlink_status())) {
      throw Error("{} is not a plain file", entry.path().string());
    }
    if (bytes += entry.file_size(); bytes > kMostGibibytes << 30) {
      throw Error("{}: the results are larger than {} GiB", folder.string(), kMostGibibytes);
    }
    if (!files.empty() && std::ssize(files) != shard->count) {
      throw Error("{} holds shards of {} and of {}; remove those of an earlier job",
                  folder.string(), files.size(), shard->count);
    }
    files.resize(shard->count);
    files[shard->index - 1] = entry.path();
  }
  if (files.empty()) throw Error("the measuring job left no results; its log says why");
  return files;
}

/// Throws the shard's own failure, too.
std::vector<Run> read_shard(const fs::path& file, std::size_t sides, const std::string& commit,
                            std::uintmax_t& room_for_samples) {
  const auto name = file.filename().string();
  std::vector<Run> runs;
  for_each_json(os::read_text(file), name, [&](const Json& json) {
    if (runs.size() == sides) json.fail("this is one run too many");
    runs.emplace_back(read_run(json)).acks.clear();
  });
  if (runs.empty()) throw Error("{} is empty", name);
  if (runs.back().commit != commit) {
    throw OtherCommit("{} is of the commit {}, not of {}", name, short_hash(runs.back().commit),
                      short_hash(commit));
  }
  for (const auto& warning : runs.back().warnings) {
    if (warning.kind == warn::kFatal) throw Error("{}", warning.text);
  }
  if (runs.size() != sides) throw Error("{} holds only one side", name);
  take_samples_from(samples_beside(file), runs, room_for_samples);
  return runs;
}

}  // namespace

void write_artifact(const fs::path& folder, Shard shard, std::vector<Run> runs) {
  create_directories(folder);
  const auto file =
      folder / fmt::format("{}{}{}{}.jsonl", kStart, shard.index, kBetween, shard.count);
  move_samples_to(samples_beside(file), runs);
  std::string text;
  for (auto& run : runs) {
    shard.label(run);
    text += to_json_line(run) + '\n';
  }
  os::write_file(file, text);
}

void write_failure_artifact(const fs::path& folder, Shard shard, const std::string& commit,
                            const std::string& message) {
  write_artifact(folder, shard, {Run{.commit = commit, .warnings = {{warn::kFatal, message}}}});
}

Received receive(const fs::path& folder, std::size_t sides, const std::string& commit) {
  const auto files = shard_files(folder);
  Received received{std::vector<std::vector<Run>>(sides)};
  std::string failure;
  auto room_for_samples = kMostGibibytes << 30;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Shard shard{static_cast<int>(i) + 1, static_cast<int>(files.size())};
    if (files[i].empty()) {
      received.gaps.push_back(shards::gap(shard));
      continue;
    }
    try {
      auto runs = read_shard(files[i], sides, commit, room_for_samples);
      if (runs.back().results.empty()) continue;  // There were fewer cases than shards.
      for (std::size_t side = 0; side < sides; ++side) {
        received.sides[side].push_back(std::move(runs[side]));
      }
    } catch (const OtherCommit&) {
      throw;
    } catch (const Error& error) {
      if (failure.empty()) failure = error.what();
      received.gaps.push_back(shards::gap(shard, error.what()));
    }
  }
  if (!received.sides[0].empty()) return received;
  throw Error("{}", failure.empty() ? "no shard that arrived has a result" : failure);
}

}  // namespace warpwatch::ci
