#include "project/ci/clone.hpp"

#include <algorithm>
#include <array>

#include "core/http/client.hpp"
#include "core/os/variable.hpp"

namespace warpwatch::ci {
namespace {

/// Most pull requests left their base branch a few commits ago. After these, all is fetched.
constexpr std::array kDepths{32, 512};

/// The branches whose names start so. A whole name that origin lacks would be an error.
std::string refspec_of(const std::string& start) {
  return fmt::format("refs/heads/{0}*:refs/remotes/origin/{0}*", start);
}

git::Repository enclosing_repository() {
  if (auto found = git::Repository::discover()) return *std::move(found);
  throw Error("ci must run in a git checkout");
}

void add_login(const forge::GitLogin& login, Clone::Settings& settings) {
  http::require_safe_for_token(login.server);
  const auto key = fmt::format("http.{}/.extraheader", login.server);
  // The empty header drops one that actions/checkout has left, since GitHub refuses two.
  settings.emplace_back(key, "");
  settings.emplace_back(key,
                        "Authorization: Basic " + http::base64(login.user + ':' + login.password));
}

/// Settings go into git's environment, since anyone can read a command line and a later step can
/// read a file.
git::Environment environment_with(const Clone::Settings& settings) {
  git::Environment environment;
  auto count = std::strtol(os::variable("GIT_CONFIG_COUNT", "0").c_str(), nullptr, 10);
  for (const auto& [key, value] : settings) {
    environment[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
    environment[fmt::format("GIT_CONFIG_VALUE_{}", count++)] = value;
  }
  environment["GIT_CONFIG_COUNT"] = std::to_string(count);
  return environment;
}

}  // namespace

Clone::Clone(std::optional<forge::GitLogin> login)
    : git_(enclosing_repository()), login_(std::move(login)) {
  const auto file = config::locate();
  folder_ = file ? file->parent_path() : std::filesystem::current_path();
}

bool Clone::has_origin() const { return git_.try_run({"remote", "get-url", "origin"}).has_value(); }

std::string Clone::run_with_token(const std::vector<std::string>& arguments, Settings settings,
                                  std::string_view input) const {
  // A hook would inherit the token.
  std::vector<std::string> command{"-c", "core.hooksPath=/dev/null"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (login_) add_login(*login_, settings);
  return git_.run(command, environment_with(settings), input);
}

void Clone::fetch_with(std::vector<std::string> options,
                       const std::vector<std::string>& refspecs) const {
  // On a runner that is used again, a deleted branch may be in a new one's way. actions/checkout
  // may have left a light tag in place of an annotated one.
  options.insert(options.begin(),
                 {"fetch", "--quiet", "--no-recurse-submodules", "--prune", "--force"});
  options.insert(options.end(), {"--", "origin", fmt::format("^refs/heads/{}", kDataBranch)});
  options.insert(options.end(), refspecs.begin(), refspecs.end());
  run_with_token(options);
}

void Clone::fetch(const std::string& commit) const {
  std::vector<std::string> options{"--tags"};
  if (git_.shallow()) options.emplace_back("--unshallow");
  std::vector refspecs{refspec_of("")};
  if (!commit.empty()) refspecs.push_back(commit);
  fetch_with(options, refspecs);
}

void Clone::fetch_commit(const std::string& commit) const {
  if (!git_.shallow()) return fetch(commit);
  if (!git_.resolve(commit)) fetch_with({"--no-tags", "--depth=1"}, {commit});
}

void Clone::fetch_since_fork(const std::string& head, const std::string& branch) const {
  for (const int depth : kDepths) {
    if (!git_.shallow()) break;
    fetch_with({"--no-tags", fmt::format("--depth={}", depth)}, {refspec_of(branch), head});
    const auto tip = resolve(branch);
    const auto fork = tip ? git_.merge_base(*tip, head) : std::nullopt;
    // Where the history is cut off, a commit seems to have no parent. If that is so after the merge
    // base, a later one may lie behind the cut.
    if (fork && git_.run({"rev-list", "--max-parents=0", *tip, head, "^" + *fork}).empty()) return;
  }
  fetch(head);
}

void Clone::fetch_history(const std::vector<std::string>& branches) const {
  if (!git_.shallow()) return fetch();
  std::vector<std::string> refspecs;
  std::ranges::transform(branches, std::back_inserter(refspecs), refspec_of);
  fetch_with({"--unshallow"}, refspecs);
}

std::optional<std::string> Clone::resolve(const std::string& revision) const {
  const auto branch = "refs/remotes/origin/" + revision;
  const bool known = revision != "HEAD" && git_.try_run({"show-ref", "--verify", branch});
  return git_.resolve(known ? branch : revision);
}

std::optional<config::Config> Clone::config_at(const std::string& commit) const {
  const auto text = git_.try_run(
      {"-C", folder_, "cat-file", "blob", fmt::format("{}:./{}", commit, config::kFileName)});
  if (!text) return std::nullopt;
  return config::parse(*text, fmt::format("{}:{}", short_hash(commit), config::kFileName));
}

bool Clone::differ(const std::string& base, const std::string& head,
                   const std::vector<std::string>& pathspecs) const {
  std::vector<std::string> diff{"-C", folder_, "diff-tree", "-r", "--name-only", base, head, "--"};
  diff.insert(diff.end(), pathspecs.begin(), pathspecs.end());
  return !git_.run(diff).empty();
}

}  // namespace warpwatch::ci
