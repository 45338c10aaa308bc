#include "project/revisions/project.hpp"

#include "core/model/strings.hpp"
#include "measure/adapters/python.hpp"

namespace warpwatch::revisions {
namespace {

/// What an asv project in the current folder would say in a warpwatch.toml.
std::optional<config::Config> asv_project() {
  const auto file = adapters::asv_config(std::filesystem::current_path());
  if (!file) return std::nullopt;
  return config::Config{
      .path = *file,
      .suites = {{.name = adapters::asv_environment({}), .programs = {file->filename()}}}};
}

}  // namespace

paired::Plan plan_of(const config::Config& project) {
  paired::Plan plan{{project.threshold}, project.whole_launches ? Turns::launches : Turns::rounds};
  for (const auto& [glob, value] : project.thresholds)
    plan.thresholds.by_glob.push_back({glob, value});
  return plan;
}

std::optional<config::Config> ProjectOptions::find() const {
  return config.empty() ? config::find() : config::read(config);
}

Project::Project(ProjectOptions options) : options_(std::move(options)) {
  auto found = options_.find();
  if (!found) found = asv_project();
  if (!found) {
    throw Error(
        "there is no {} here to say what to build and run; `warpwatch init` writes one, or name a "
        "program",
        config::kFileName);
  }
  config_ = *std::move(found);
  if (config_.suites.empty()) throw Error("{}: there is no [[suite]]", config_.path.string());
  std::vector<std::string> names;
  names.reserve(config_.suites.size());
  for (const auto& suite : config_.suites) names.push_back(suite.name);
  for (const auto& name : options_.suites) {
    if (std::ranges::count(names, name) > 0) continue;
    throw Error("--suite {}: {} has only {}", name, config_.path.string(), fmt::join(names, ", "));
  }
  if (chosen(config_).empty()) {
    throw Error(
        "{}: a suite with `static = true` is only for --static; {}", config_.path.string(),
        options_.suites.empty() ? "`warpwatch init` adds one to measure" : "choose another");
  }
  folder_ = options_.config.empty() ? config_.path.parent_path() : std::filesystem::current_path();
  repository_ = git::Repository::discover(folder_);
}

const git::Repository& Project::repository() const {
  if (!repository_) throw Error("{} is not in a git repository", folder_.string());
  return *repository_;
}

std::filesystem::path Project::prefix() const {
  return folder_ == repository().root() ? "" : relative(folder_, repository().root());
}

bool Project::is_newer_than(const std::string& commit) const {
  return options_.config.empty() &&
         !repository().try_run(
             {"cat-file", "-e",
              fmt::format("{}:{}", commit, (prefix() / config_.path.filename()).string())});
}

config::Config Project::config_at(const std::string& commit) const {
  if (!options_.config.empty()) return config_;
  const auto path = (prefix() / config::kFileName).string();
  const auto text = repository().try_run({"cat-file", "blob", fmt::format("{}:{}", commit, path)});
  return text ? config::parse(*text, fmt::format("{}:{}", short_hash(commit), path)) : config_;
}

}  // namespace warpwatch::revisions
