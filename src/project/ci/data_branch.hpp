#pragma once

#include "project/ci/remote_ref.hpp"

namespace warpwatch::ci {

/// Run files and notes on a branch of `origin` that holds nothing else.
class DataBranch {
 public:
  using Files = RemoteRef::Files;

  /// It need not exist yet.
  explicit DataBranch(const Clone& clone);

  /// The run files under a folder.
  [[nodiscard]] Files run_files(const std::string& folder) const;
  /// Each of these files' runs, by the order of their paths. A damaged file is named and left out.
  void read(const Files& files,
            const std::function<void(const std::string& path, std::vector<Run> runs)>& take) const;
  /// The same for each run under a folder.
  void read(const std::string& folder,
            const std::function<void(const std::string& path, Run run)>& take) const;
  /// The same for the text of the files under a folder whose names end so.
  void read_texts(const std::string& folder, std::string_view extension,
                  const std::function<void(const std::string& path, std::string text)>& take) const;

  /// By path: a run to write there, or nothing to remove the file. A large one is compressed, and
  /// gets a further extension.
  using Changes = std::map<std::string, std::optional<Run>>;
  void push(const Changes& changes, const std::string& message);
  /// The same for any text.
  using Texts = RemoteRef::Texts;
  void push_texts(const Texts& texts, const std::string& message) { ref_.push(texts, message); }

 private:
  RemoteRef ref_;
};

/// Such as "20260301T040000.250000", for names that sort by time.
std::string time_stamp(Date date);

}  // namespace warpwatch::ci
