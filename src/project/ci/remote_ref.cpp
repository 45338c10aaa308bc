#include "project/ci/remote_ref.hpp"

#include <algorithm>
#include <random>

#include "core/model/error.hpp"
#include "core/os/wait.hpp"

namespace warpwatch::ci {
namespace {

constexpr int kMostPushes = 50;
constexpr int kMostRefusals = 3;  ///< Failed pushes that no other job's push explains.
/// Files are read in groups of about this many bytes, so that memory doesn't grow with the history.
constexpr std::size_t kBytesAtOnce = 32 << 20;

/// Whether one of the clone's settings is about how to reach origin.
bool leads_to_origin(std::string_view key) {
  constexpr std::array kStarts{"http.",
                               "url.",
                               "credential.",
                               "protocol.",
                               "ssh.",
                               "core.sshcommand",
                               "core.askpass",
                               "core.gitproxy",
                               "remote.origin.url",
                               "remote.origin.pushurl",
                               "remote.origin.proxy",
                               "remote.origin.uploadpack",
                               "remote.origin.receivepack"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return key.starts_with(start); });
}

Clone::Settings settings_for(const git::Repository& clone) {
  Clone::Settings settings{{"gc.auto", "0"}, {"maintenance.auto", "false"}};
  for (const auto& entry :
       split(clone.run({"config", "--local", "--includes", "--list", "-z"}), '\0')) {
    const auto end = entry.find('\n');
    const auto key = entry.substr(0, end);
    if (!leads_to_origin(key)) continue;
    settings.emplace_back(key, end == entry.npos ? "true" : entry.substr(end + 1));
  }
  // An origin on this machine is served by a git that we start, which must be told to filter.
  const auto url = clone.run({"remote", "get-url", "origin"});
  if (url.starts_with("file://") || url.find(':') == url.npos) {
    settings.emplace_back("remote.origin.uploadpack",
                          "git -c uploadpack.allowFilter=true upload-pack");
  }
  return settings;
}

/// As `git fast-import` reads a path.
std::string quoted_path(std::string_view path) {
  std::string text = "\"";
  for (const unsigned char c : path) {
    text += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c)
                                             : std::string(1, static_cast<char>(c));
  }
  return text + '"';
}

}  // namespace

RemoteRef::RemoteRef(const Clone& clone, std::string ref)
    : clone_(&clone), ref_(std::move(ref)), settings_(settings_for(clone.git())) {
  git({"init", "--quiet", "--bare",
       "--template=", "--object-format=" + clone.git().run({"rev-parse", "--show-object-format"})});
  fetch();
}

std::string RemoteRef::git(std::vector<std::string> arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), {"--git-dir", folder_.path()});
  return clone_->git().run(arguments, {}, input);
}

std::string RemoteRef::talk_to_origin(std::vector<std::string> arguments,
                                      std::string_view input) const {
  arguments.insert(arguments.begin(), {"--git-dir", folder_.path()});
  return clone_->run_with_token(arguments, settings_, input);
}

void RemoteRef::fetch() {
  const std::vector<std::string> command{"fetch",
                                         "--quiet",
                                         "--no-tags",
                                         "--depth=1",
                                         "--filter=blob:none",
                                         "origin",
                                         fmt::format("+{}:refs/tip", ref_)};
  try {
    talk_to_origin(command);
  } catch (const Error&) {
    // A ref that origin lacks is an error like any other. Another job may have made it since.
    if (talk_to_origin({"ls-remote", "origin", ref_}).empty()) return move_to(std::nullopt);
    talk_to_origin(command);
  }
  move_to(git({"rev-parse", "refs/tip"}));
}

void RemoteRef::move_to(const std::optional<std::string>& commit) {
  tip_ = commit;
  files_.clear();
  if (!tip_) return;
  // Each entry is "MODE TYPE HASH\tPATH".
  for (const auto& entry : split(git({"ls-tree", "-r", "-z", *tip_}), '\0')) {
    const auto tab = entry.find('\t');
    const auto words = split(entry.substr(0, tab), ' ');
    if (words.size() == 3 && words[1] == "blob") files_[entry.substr(tab + 1)] = words[2];
  }
}

RemoteRef::Files RemoteRef::list(std::string_view folder) const {
  // The character after '/' is '0'.
  return {files_.lower_bound(fmt::format("{}/", folder)),
          files_.lower_bound(fmt::format("{}0", folder))};
}

std::map<std::string, std::size_t> RemoteRef::objects() const {
  std::map<std::string, std::size_t> sizes;
  const auto listed = git({"cat-file", "--batch-all-objects", "--unordered",
                           "--batch-check=%(objectname) %(objectsize)"});
  for (const auto& line : split(listed, '\n')) {
    const auto space = line.find(' ');
    if (space != line.npos) sizes[line.substr(0, space)] = std::stoull(line.substr(space));
  }
  return sizes;
}

void RemoteRef::read(const Files& files,
                     const std::function<void(const std::string&, std::string_view)>& take) const {
  if (files.empty()) return;
  auto sizes = objects();
  std::string missing;
  for (const auto& [path, hash] : files) {
    if (sizes.try_emplace(hash, 0).second) missing += hash + '\n';
  }
  if (!missing.empty()) {
    // This is how git itself fills a partial clone.
    talk_to_origin({"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
                    "--no-write-fetch-head", "--filter=blob:none", "--stdin", "origin"},
                   missing);
    sizes = objects();
  }
  for (auto file = files.begin(); file != files.end();) {
    std::string hashes;
    auto end = file;
    for (std::size_t bytes = 0; end != files.end() && bytes < kBytesAtOnce; ++end) {
      if (!sizes.contains(end->second)) throw Error("origin did not send {}", end->first);
      hashes += end->second + '\n';
      bytes += sizes[end->second];
    }
    // Each object comes after a line about it, and before a line break.
    const auto batch = git({"cat-file", "--batch"}, hashes);
    for (std::size_t at = 0; file != end; ++file) {
      at = batch.find('\n', at) + 1;
      take(file->first, std::string_view(batch).substr(at, sizes[file->second]));
      at += sizes[file->second] + 1;
    }
  }
}

std::string RemoteRef::commit_with(const Texts& texts, const std::string& message) const {
  auto stream = fmt::format(
      "commit refs/draft\nmark :1\ncommitter warpwatch <warpwatch@localhost> now\ndata {}\n{}\n",
      message.size() + 1, message);
  if (tip_) stream += fmt::format("from {}\n", *tip_);
  for (const auto& [path, text] : texts) {
    if (text) {
      stream += fmt::format("M 100644 inline {}\ndata {}\n", quoted_path(path), text->size());
      stream.append(*text).append("\n");
    } else {
      stream += fmt::format("D {}\n", quoted_path(path));
    }
  }
  auto commit =
      git({"fast-import", "--quiet", "--force", "--date-format=now"}, stream + "\nget-mark :1\n");
  if (!tip_) return commit;
  const auto trees = split(git({"rev-parse", *tip_ + "^{tree}", commit + "^{tree}"}), '\n');
  return trees.at(0) == trees.at(1) ? *tip_ : commit;
}

void RemoteRef::push(const Texts& texts, const std::string& message) {
  std::random_device random;
  for (int pushes = 1, refusals = 0;; ++pushes) {
    const auto commit = commit_with(texts, message);
    if (commit == tip_) return;
    try {
      // A thin pack would need files that were not fetched.
      talk_to_origin({"push", "--quiet", "--no-thin", "--no-follow-tags", "--no-recurse-submodules",
                      "origin", fmt::format("{}:{}", commit, ref_)});
    } catch (const Error& error) {
      os::wait_readable({}, os::now() + std::uniform_real_distribution(0.0, 0.2 * pushes)(random));
      const auto before = tip_;
      fetch();
      if (tip_ == before) ++refusals;
      if (refusals < kMostRefusals && pushes < kMostPushes) continue;
      throw Error("cannot push to {}, which needs `contents: write`: {}", ref_, error.what());
    }
    return move_to(commit);
  }
}

}  // namespace warpwatch::ci
