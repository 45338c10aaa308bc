#pragma once

#include "core/config/config.hpp"
#include "core/git/repository.hpp"
#include "core/model/error.hpp"
#include "core/model/strings.hpp"
#include "measure/paired/paired.hpp"

// Measures a project's git revisions: builds each in a tree of its own, and bisects between them.
namespace warpwatch::revisions {

/// The project's thresholds, and its way of taking turns.
paired::Plan plan_of(const config::Config& project);

/// What every command that builds lets the user choose.
struct ProjectOptions {
  std::vector<std::string> suites;
  std::string config;
  config::Purpose purpose = config::Purpose::measuring;

  /// The file that was named, or else the one around the current folder.
  [[nodiscard]] std::optional<config::Config> find() const;
};

/// The user's checkout, and the suites that they chose of it.
class Project {
 public:
  /// Throws if there is no warpwatch.toml, or it lacks a suite that was asked for.
  explicit Project(ProjectOptions options);

  [[nodiscard]] const config::Config& config() const { return config_; }
  /// Where the suites' paths start.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// Throws if the folder is in none.
  [[nodiscard]] const git::Repository& repository() const;
  /// The folder, from the top of the repository.
  [[nodiscard]] std::filesystem::path prefix() const;

  /// Whether the commit is from before the project was set up.
  [[nodiscard]] bool is_newer_than(const std::string& commit) const;
  /// A commit is built by its own warpwatch.toml, since how to build is part of a change. Ours
  /// serves if it has none, or if --config named ours.
  [[nodiscard]] config::Config config_at(const std::string& commit) const;
  /// The suites of these names, or without names those that the user chose.
  [[nodiscard]] std::vector<config::Suite> chosen(
      const config::Config& config, const std::vector<std::string>& names = {}) const {
    return config.select(names.empty() ? options_.suites : names, options_.purpose);
  }

 private:
  ProjectOptions options_;
  config::Config config_;
  std::filesystem::path folder_;
  std::optional<git::Repository> repository_;
};

}  // namespace warpwatch::revisions
