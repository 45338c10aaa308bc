#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/run.hpp"
#include "core/model/strings.hpp"

// Asks the git program about commits and branches. worktree.hpp checks revisions out.
namespace warpwatch::git {

using Environment = std::map<std::string, std::string>;

struct Commit {
  std::string hash;
  Date date;  ///< The committer's.
  std::string subject;
};

struct Tag {
  std::string name;
  std::string commit;
};

/// A work tree, read through the `git` program. A revision is the user's text, and never becomes
/// an option; in `run` and `try_run` that is the caller's job, so pass them resolved hashes.
class Repository {
 public:
  /// The work tree around a folder. Nothing if there is none or git is not installed; if git
  /// refuses the one that is there, a warning says why.
  static std::optional<Repository> discover(const std::filesystem::path& folder = ".");

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

  /// Git's output without its last line break. Throws git's own message if it fails.
  std::string run(const std::vector<std::string>& arguments, const Environment& environment = {},
                  std::string_view input = {}) const;
  [[nodiscard]] std::optional<std::string> try_run(const std::vector<std::string>& arguments) const;

  /// The full hash, if the revision names one commit of this clone.
  [[nodiscard]] std::optional<std::string> resolve(const std::string& revision) const;
  /// Throws if it doesn't, and says so if the clone is shallow.
  [[nodiscard]] Commit commit(const std::string& revision) const;
  /// The full hashes of those among `hashes` that this clone has, on a branch or not.
  [[nodiscard]] std::vector<std::string> known_of(const std::set<std::string>& hashes) const;
  /// `tip` and its first parents, oldest first, without those that `after` reaches.
  [[nodiscard]] std::vector<Commit> first_parents(const std::string& tip,
                                                  const std::string& after = "") const;
  /// Nothing if the two share no commit, as far as this clone knows.
  [[nodiscard]] std::optional<std::string> merge_base(const std::string& a,
                                                      const std::string& b) const;
  /// Oldest first.
  [[nodiscard]] std::vector<Tag> tags() const;
  [[nodiscard]] bool shallow() const;
  /// Whether a tracked file outside `.warpwatch/` differs from HEAD. Untracked files don't count,
  /// since builds and result files are such.
  [[nodiscard]] bool dirty() const;

  /// Sets the run's commit, date, branch, dirtiness, pull request and `release` tag from what is
  /// checked out. Where HEAD is detached, the CI system's variables give the branch.
  void stamp(Run& run) const;

 private:
  explicit Repository(std::filesystem::path root) : root_(std::move(root)) {}
  [[nodiscard]] std::string hash_of(const std::string& revision) const;
  [[nodiscard]] std::vector<Commit> log(std::vector<std::string> arguments) const;

  std::filesystem::path root_;
};

}  // namespace warpwatch::git
