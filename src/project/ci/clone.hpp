#pragma once

#include "core/config/config.hpp"
#include "core/git/repository.hpp"
#include "project/forge/forge.hpp"

namespace warpwatch::ci {

inline constexpr const char* kDataBranch = "warpwatch-data";

/// The job's checkout, and its way to `origin`.
class Clone {
 public:
  /// Opens the checkout around the current folder.
  explicit Clone(std::optional<forge::GitLogin> login);

  [[nodiscard]] const git::Repository& git() const { return git_; }
  [[nodiscard]] bool has_origin() const;
  /// Keys of git's configuration, with their values.
  using Settings = std::vector<std::pair<std::string, std::string>>;
  /// Runs a git command that talks to `origin`. Only that command gets the token.
  std::string run_with_token(const std::vector<std::string>& arguments, Settings settings = {},
                             std::string_view input = {}) const;
  /// Brings in origin's branches and tags with all their history, and `commit` if one is named.
  void fetch(const std::string& commit = "") const;

  // A clone that has all of its history is cheap to bring up to date, so there these three do just
  // that. A shallow one gets only what they say.

  /// Brings in a commit.
  void fetch_commit(const std::string& commit) const;
  /// Brings in `head` and origin's `branch`, back to the point at which they part.
  void fetch_since_fork(const std::string& head, const std::string& branch) const;
  /// Brings in those of the branches that exist, and all the history of what the clone has.
  void fetch_history(const std::vector<std::string>& branches) const;

  /// Origin's branch of that name, or else whatever the revision names here.
  [[nodiscard]] std::optional<std::string> resolve(const std::string& revision) const;
  /// Nothing if the commit has no warpwatch.toml.
  [[nodiscard]] std::optional<config::Config> config_at(const std::string& commit) const;
  /// Whether the commits differ in these pathspecs, which start from the project's folder.
  [[nodiscard]] bool differ(const std::string& base, const std::string& head,
                            const std::vector<std::string>& pathspecs) const;

 private:
  void fetch_with(std::vector<std::string> options, const std::vector<std::string>& refspecs) const;

  git::Repository git_;
  std::filesystem::path folder_;  ///< The folder of warpwatch.toml.
  std::optional<forge::GitLogin> login_;
};

}  // namespace warpwatch::ci
