#pragma once

#include <functional>

#include "core/os/files.hpp"
#include "project/ci/clone.hpp"

namespace warpwatch::ci {

/// The files at one ref of `origin`, of which only those that are read get fetched. It works in a
/// repository of its own, since a partial fetch would make the job's clone a partial one for good.
class RemoteRef {
 public:
  /// Fetches the names of its files. It need not exist yet.
  RemoteRef(const Clone& clone, std::string ref);

  /// The hashes of files' contents, by their paths.
  using Files = std::map<std::string, std::string>;
  /// Those that are under a folder.
  [[nodiscard]] Files list(std::string_view folder) const;

  /// Fetches them all at once, and hands each over by the order of their paths.
  void read(const Files& files,
            const std::function<void(const std::string& path, std::string_view bytes)>& take) const;

  /// By path: what to write there, or nothing to remove the file.
  using Texts = std::map<std::string, std::optional<std::string>>;
  /// Jobs write files of their own, so one that loses a race to push has only to try again.
  void push(const Texts& texts, const std::string& message);

 private:
  std::string git(std::vector<std::string> arguments, std::string_view input = {}) const;
  std::string talk_to_origin(std::vector<std::string> arguments, std::string_view input = {}) const;
  void fetch();
  void move_to(const std::optional<std::string>& commit);
  /// The sizes of the objects that are here, by their hashes.
  [[nodiscard]] std::map<std::string, std::size_t> objects() const;
  [[nodiscard]] std::string commit_with(const Texts& texts, const std::string& message) const;

  const Clone* clone_;
  std::string ref_;
  os::TempDir folder_;
  Clone::Settings settings_;
  std::optional<std::string> tip_;
  Files files_;
};

}  // namespace warpwatch::ci
