#include "project/init/init.hpp"

#include <fstream>

#include "core/config/config.hpp"
#include "core/os/files.hpp"
#include "project/init/draft.hpp"

namespace warpwatch::init {
namespace {

namespace fs = std::filesystem;

Draft draft_project() {
  for (const auto kind : {asv_project, existing_scripts, nvbench_project, python_project,
                          cmake_project, make_project}) {
    if (auto draft = kind()) return *std::move(draft);
  }
  throw Error(
      "there is no CMakeLists.txt, Makefile, Python package or benchmark here; "
      "for another kind of project, write {} by hand",
      config::kFileName);
}

/// As after `init --no-gpu`.
bool has_only_static_suites() {
  const auto config = config::read(config::kFileName);
  return !config.suites.empty() && config.select({}).empty();
}

void add_ignored(const git::Repository& repository, Draft& draft) {
  draft.ignored.emplace_back(".warpwatch/");
  std::string lines;
  for (const auto& folder : draft.ignored) {
    if (repository.try_run({"check-ignore", "--quiet", fs::current_path() / folder})) continue;
    lines += fmt::format("/{}\n", folder);
  }
  if (!lines.empty()) draft.additions.push_back({".gitignore", lines});
}

std::vector<std::string> recorded_branches(const git::Repository& repository) {
  const auto own =
      fs::exists(config::kFileName) ? config::read(config::kFileName) : config::Config{};
  if (!own.record.empty()) return own.record;
  if (!own.branch.empty()) return {own.branch};
  if (const auto remote =
          repository.try_run({"symbolic-ref", "--short", "refs/remotes/origin/HEAD"})) {
    return {remote->substr(remote->find('/') + 1)};
  }
  return {!repository.resolve("main") && repository.resolve("master") ? "master" : "main"};
}

/// Gives a line that says what it did.
std::string append(const fs::path& path, const std::string& text) {
  const auto old = exists(path) ? os::read_text(path) : "";
  create_directories(absolute(path).parent_path());
  std::ofstream file(path, std::ios::app | std::ios::binary);
  if (!(file << (old.empty() || old.ends_with('\n') ? "" : "\n") << text << std::flush)) {
    throw Error("cannot write {}", path.string());
  }
  return fmt::format("{} {}\n", old.empty() ? "wrote" : "added to", proximate(path).string());
}

}  // namespace

std::string free_folder() {
  for (const char* name : {"benchmarks", "warpwatch_benchmarks"}) {
    if (!fs::exists(fs::symlink_status(name))) return name;
  }
  throw Error("benchmarks and warpwatch_benchmarks are both taken; write {} by hand",
              config::kFileName);
}

std::string set_up(const Options& options) {
  if (!options.service && (!options.runner.empty() || !options.action.empty() || options.no_gpu)) {
    throw Error("--runner, --action and --no-gpu go with --ci github");
  }
  const auto repository = git::Repository::discover();
  Draft draft;
  const bool has_config = fs::exists(config::kFileName);
  if (!has_config || (!options.no_gpu && has_only_static_suites())) {
    auto built = options.no_gpu ? machine_code_project() : std::nullopt;
    draft = built ? *std::move(built) : draft_project();
    for (auto& [path, text] : draft.additions) {
      if (has_config && path == config::kFileName) text.insert(0, "\n");
    }
    if (repository) add_ignored(*repository, draft);
    draft.advice.push_back(
        fmt::format("Commit it all. `warpwatch compare{}` then judges each later edit.",
                    options.no_gpu ? " --static" : ""));
  }
  if (options.service) {
    if (!repository) throw Error("--ci needs a git repository; run `git init`");
    add_github_workflow(options, *repository, recorded_branches(*repository), draft);
  }
  std::string done;
  for (const auto& [path, text] : draft.additions) done += append(path, text);
  if (draft.additions.empty()) done += "this project is set up already\n";
  if (!draft.advice.empty()) done += "\nNext:\n";
  for (const auto& line : draft.advice) done += fmt::format("- {}\n", line);
  return done;
}

}  // namespace warpwatch::init
