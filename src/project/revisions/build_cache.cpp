#include "project/revisions/build_cache.hpp"

#include <fmt/ranges.h>

#include "core/git/worktree.hpp"
#include "core/model/strings.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/os/files.hpp"
#include "core/text/log.hpp"
#include "measure/adapters/suites.hpp"
#include "project/revisions/isolation.hpp"
#include "project/revisions/packed_builds.hpp"

namespace warpwatch::revisions {
namespace {

namespace fs = std::filesystem;

/// This file exists while a build runs. One that was killed may have left a half-written object
/// that looks up to date, so the next starts afresh.
constexpr const char* kBuildingNote = "building";

/// Keeps that file for as long as it lives.
class BuildingNote {
 public:
  explicit BuildingNote(const fs::path& home) : path_(home / kBuildingNote) {
    os::write_file(path_, "");
  }
  BuildingNote(const BuildingNote&) = delete;
  BuildingNote& operator=(const BuildingNote&) = delete;
  ~BuildingNote() { unlink(path_.c_str()); }

 private:
  fs::path path_;
};

fs::path cache_folder(const git::Repository& repository, const std::string& cache_owner) {
  auto folder = git::common_folder(repository) / "warpwatch";
  if (!cache_owner.empty()) folder /= "rented";
  create_directories(folder);
  return folder;
}

std::string describe_toolchain() {
  os::Process process(os::shell_command(R"(${CXX:-c++} --version; ${CUDACXX:-nvcc} --version
      echo "$CC|$CFLAGS|$CXXFLAGS|$CUDAFLAGS|$LDFLAGS|$CUDAARCHS|$CMAKE_BUILD_TYPE")"),
                      os::Process::Output::capture);
  process.wait(os::kForever);
  return process.captured();
}

/// What a build folder remembers, so that it must not be reused when this changes.
std::string recipe_of(const config::Config& config, const fs::path& prefix, std::string toolchain) {
  for (const auto& suite : config.suites) {
    if (suite.build.empty()) continue;
    toolchain += fmt::format("{}: {}\n{}\n", prefix.string(), suite.build, suite.environment);
  }
  return toolchain;
}

/// Whether the last build made objects, and kept no record of the headers that they include.
bool ignores_headers(const git::Repository& tree) {
  const auto has = [&](std::vector<std::string> globs) {
    globs.insert(globs.begin(), {"ls-files", "--others", "--"});
    return !tree.run(globs).empty();
  };
  return has({"*.o", "*.a", "*.so"}) && !has({"*.d", "*.ninja_deps"});
}

/// Whether the way to `commit` changes something that build tools don't notice: make ignores its
/// own files and often the headers, and CMake keeps an option's old default.
bool build_would_miss(const git::Repository& tree, const std::string& commit) {
  const auto differs = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"diff", "--quiet", "HEAD", commit});
    return !tree.try_run(arguments);
  };
  return differs({"--", "*[Mm]akefile", "*.mk", "*setup.py", "*CMakePresets.json"}) ||
         differs(
             {"-G", R"((option|OPTION) *\(|CACHE|_INIT)", "--", "*CMakeLists.txt", "*.cmake"}) ||
         (differs({"--", "*.h", "*.hh", "*.hpp", "*.hxx", "*.cuh", "*.inc", "*.inl"}) &&
          ignores_headers(tree));
}

/// If the next build doesn't make a program, the last commit's must not be measured in its place.
void remove_programs(const git::Repository& tree, const fs::path& folder,
                     const config::Config& config) {
  std::vector<std::string> clean{"--literal-pathspecs", "clean", "--force", "-x", "--"};
  const auto without_files = clean.size();
  for (const auto& suite : config.suites) {
    for (const auto& program : suite.programs) {
      for (const auto& file : files_of(program, folder)) {
        if (is_within(file, tree.root())) clean.push_back(file);
      }
    }
  }
  if (clean.size() > without_files) tree.run(clean);
}

/// Puts the commit in `home`/tree, keeping as much of the last build as can be trusted.
git::Repository prepare_tree(const Project& project, const fs::path& home,
                             const std::string& commit, const config::Config& config,
                             const std::string& recipe) {
  const auto note = home / "recipe";
  std::optional<git::Worktree> tree;
  if (exists(note) && os::read_text(note) == recipe && !exists(home / kBuildingNote)) {
    tree = git::Worktree::open(project.repository(), home / "tree");
  }
  if (!tree || tree->repository().resolve("HEAD") != commit) {
    if (tree && build_would_miss(tree->repository(), commit)) tree.reset();
    if (tree) remove_programs(tree->repository(), home / "tree" / project.prefix(), config);
    remove_all(home / "caches");
  }
  remove(note);  // After a kill during the checkout, the next command starts afresh.
  if (!tree) tree = git::Worktree::create(project.repository(), home / "tree");
  tree->check_out(commit);
  os::write_file(note, recipe);
  return tree->repository();
}

}  // namespace

void copy_origin(const Run& origin, Run& run) {
  run.commit = origin.commit;
  run.date = origin.date;
  run.branch = origin.branch;
  run.dirty = origin.dirty;
  run.pull_request = origin.pull_request;
  run.tags.insert(origin.tags.begin(), origin.tags.end());
}

void Revision::name_after(const std::vector<Built>& others) {
  const auto alone = [](const Built& built) { return built.program.suite == built.suite.name; };
  for (auto& built : programs) {
    for (const auto& other : others) {
      if (other.suite.name == built.suite.name && alone(other) != alone(built) &&
          adapters::program_name(other.program) == adapters::program_name(built.program)) {
        built.program.suite = other.program.suite;
        break;
      }
    }
  }
}

std::set<std::string> Revision::by_launches() const {
  std::set<std::string> names;
  for (const auto& built : programs) {
    if (built.suite.whole_launches) names.insert(built.program.suite);
  }
  return names;
}

BuildCache::BuildCache(Project project, bool verbose, const std::string& cache_owner)
    : project_(std::move(project)),
      verbose_(verbose),
      folder_(cache_folder(project_.repository(), cache_owner)),
      lock_(folder_ / "lock", [] { log::say("waiting for another warpwatch in this repository"); }),
      toolchain_(describe_toolchain()) {
  if (cache_owner.empty()) return;
  const auto owner_note = folder_ / "tenant";
  if (!exists(owner_note) || os::read_text(owner_note) != cache_owner) {
    remove(owner_note);
    for (const char* part : {"base", "head", "ccache", "sccache"}) remove_all(folder_ / part);
    os::write_file(owner_note, cache_owner);
  }
  compiler_caches_ = {{"CCACHE_DIR", folder_ / "ccache"}, {"SCCACHE_DIR", folder_ / "sccache"}};
}

Revision BuildCache::build(Role role, const std::string& commit,
                           const std::vector<std::string>& names) const {
  return build_as(fmt::format("{} ({})", short_hash(commit), name_of(role)), role, commit, names);
}

Revision BuildCache::build_as(const std::string& title, Role role, const std::string& commit,
                              const std::vector<std::string>& names) const {
  const auto home = folder_ / name_of(role);
  const auto& checkout = project_.repository().root();
  config::Config config;
  try {
    config = project_.config_at(commit);
  } catch (const Error& error) {
    throw BuildFailure("{}", error.what());
  }
  auto suites = project_.chosen(config, names);
  if (suites.empty()) {
    throw BuildFailure("{} has none of the chosen suites; --config sets a file for all revisions",
                       config.path.string());
  }
  // No later build may continue from another machine's.
  const auto recipe =
      packed_.empty() ? recipe_of(config, project_.prefix(), toolchain_) : random_id();
  const auto tree = prepare_tree(project_, home, commit, config, recipe);
  BuildContext context{title,
                       project_.prefix().empty() ? tree.root() : tree.root() / project_.prefix(),
                       own_environment(checkout, tree.root(), home / "caches"), verbose_};
  context.environment.insert(compiler_caches_.begin(), compiler_caches_.end());
  if (!exists(context.folder)) {
    throw BuildFailure("{} has no folder {}", context.title, project_.prefix().string());
  }
  Revision revision{commit};
  tree.stamp(revision.origin);
  if (!packed_.empty()) {
    unpack_build(packed_, commit, tree.root(), context.environment);
    for (auto& suite : suites) suite.build.clear();
  }
  try {
    const BuildingNote building(home);
    revision.programs = revisions::build(suites, context);
  } catch (const BuildFailure& failure) {
    if (!project_.is_newer_than(commit)) throw;
    throw BuildFailure(
        "{}\n{} has no {}, so yours was used. If it lacks the benchmarks too, commit them, and "
        "compare from there on.",
        failure.what(), title, config.path.filename().string());
  }
  for (auto& built : revision.programs) {
    const auto& file = built.program.command.argv.front();
    if (is_within(file, checkout) && !is_within(file, tree.root())) {
      throw Error("{} is one file for every revision; give its path from the project's folder",
                  file);
    }
    prefer_own_libraries(built.program.command, tree.root());
    prefer_own_modules(built.program.command, checkout, folder_, tree.root());
  }
  return revision;
}

void BuildCache::pack(Role role, const std::string& commit, const fs::path& folder) const {
  pack_build(folder_ / name_of(role) / "tree", commit, folder);
}

Revision BuildCache::build_working_tree(Role role) const {
  Run origin;
  project_.repository().stamp(origin);
  auto revision = build_as("the working tree", role, git::snapshot(project_.repository()), {});
  revision.origin = std::move(origin);
  return revision;
}

}  // namespace warpwatch::revisions
