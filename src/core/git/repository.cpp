#include "core/git/repository.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/git/ci_checkout.hpp"
#include "core/model/error.hpp"
#include "core/model/strings.hpp"
#include "core/os/files.hpp"
#include "core/os/process.hpp"
#include "core/text/log.hpp"

namespace warpwatch::git {
namespace {

struct Answer {
  bool ok = false;
  std::string output;
  std::string complaint;
};

Answer ask_git(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
               const Environment& environment = {}, std::string_view input = {}) {
  os::Command command{{"git"}, environment, folder};
  command.environment.insert(
      {{"LC_ALL", "C"}, {"GIT_TERMINAL_PROMPT", "0"}, {"GIT_OPTIONAL_LOCKS", "0"}});
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  std::optional<os::TempDir> scratch;
  if (!input.empty()) {
    command.input = scratch.emplace().path() / "input";
    const os::Descriptor file(open(command.input.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    os::write_all(file.get(), input, "cannot write " + command.input.string());
  }
  os::Process process(command, os::Process::Output::capture);
  process.wait(os::kForever);
  Answer answer{process.ending()->ok(), process.captured(), os::last_lines(process.log(), 8)};
  if (answer.output.ends_with('\n')) answer.output.pop_back();
  return answer;
}

}  // namespace

std::optional<Repository> Repository::discover(const std::filesystem::path& folder) {
  // A hook that starts us sets these, and they would aim every git we start at its checkout.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) unsetenv(name);
  Answer answer;
  try {
    answer = ask_git(folder, {"rev-parse", "--show-toplevel"});
  } catch (const Error&) {
    return std::nullopt;
  }
  if (answer.ok) return Repository(answer.output);
  if (answer.complaint.find("not a git repository") == std::string::npos) {
    log::say("going on without git, which says: " + answer.complaint);
  }
  return std::nullopt;
}

std::string Repository::run(const std::vector<std::string>& arguments,
                            const Environment& environment, std::string_view input) const {
  auto answer = ask_git(root_, arguments, environment, input);
  if (!answer.ok) throw Error("git {} failed: {}", fmt::join(arguments, " "), answer.complaint);
  return std::move(answer.output);
}

std::optional<std::string> Repository::try_run(const std::vector<std::string>& arguments) const {
  auto answer = ask_git(root_, arguments);
  if (!answer.ok) return std::nullopt;
  return std::move(answer.output);
}

std::optional<std::string> Repository::resolve(const std::string& revision) const {
  if (revision.empty() || revision.starts_with('-') || revision.starts_with('^')) return {};
  // In two steps, because a suffix would become part of a revision such as ":/message".
  const auto object = try_run({"rev-parse", "--verify", "--quiet", revision});
  if (!object) return std::nullopt;
  return try_run({"rev-parse", "--verify", "--quiet", *object + "^{commit}"});
}

std::string Repository::hash_of(const std::string& revision) const {
  if (auto hash = resolve(revision)) return *std::move(hash);
  throw Error("\"{}\" names no commit of {}{}", revision, root_.string(),
              shallow() ? ", which is a shallow clone; run `git fetch --unshallow`" : "");
}

std::vector<Commit> Repository::log(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"rev-list", "--format=%H %ct %s"});
  arguments.emplace_back("--");
  std::vector<Commit> commits;
  for (const auto& line : split(run(arguments), '\n')) {
    if (line.starts_with("commit ")) continue;
    const auto first = line.find(' ');
    const auto second = line.find(' ', first + 1);
    const std::chrono::seconds time{std::strtoll(line.c_str() + first, nullptr, 10)};
    commits.push_back({line.substr(0, first), Date(time), line.substr(second + 1)});
  }
  return commits;
}

Commit Repository::commit(const std::string& revision) const {
  return log({"--max-count=1", hash_of(revision)}).at(0);
}

std::vector<std::string> Repository::known_of(const std::set<std::string>& hashes) const {
  constexpr std::size_t kMostArguments = 2000;
  std::vector<std::string> known;
  for (auto next = hashes.begin(); next != hashes.end();) {
    std::vector<std::string> arguments{"rev-list", "--no-walk", "--ignore-missing",
                                       "--end-of-options"};
    while (next != hashes.end() && arguments.size() < kMostArguments) arguments.push_back(*next++);
    arguments.emplace_back("--");
    // A partial clone would ask its remote for each one.
    const auto found = split(run(arguments, {{"GIT_NO_LAZY_FETCH", "1"}}), '\n');
    known.insert(known.end(), found.begin(), found.end());
  }
  return known;
}

std::vector<Commit> Repository::first_parents(const std::string& tip,
                                              const std::string& after) const {
  std::vector<std::string> arguments{"--first-parent", "--reverse", hash_of(tip)};
  if (!after.empty()) arguments.push_back('^' + hash_of(after));
  return log(arguments);
}

std::optional<std::string> Repository::merge_base(const std::string& a,
                                                  const std::string& b) const {
  return try_run({"merge-base", hash_of(a), hash_of(b)});
}

std::vector<Tag> Repository::tags() const {
  // An annotated tag's commit is its second field, and a light one's its first.
  const auto lines = run({"for-each-ref", "--sort=version:refname", "--sort=creatordate",
                          "--format=%(objectname) %(*objectname) %(refname:strip=2)", "refs/tags"});
  std::vector<Tag> tags;
  for (const auto& line : split(lines, '\n')) {
    const auto fields = split(line, ' ');
    tags.push_back({fields.at(2), fields[1].empty() ? fields[0] : fields[1]});
  }
  return tags;
}

bool Repository::shallow() const { return run({"rev-parse", "--is-shallow-repository"}) == "true"; }

bool Repository::dirty() const {
  return !run({"status", "--porcelain", "--untracked-files=no", "--", ".",
               ":(exclude,glob)**/.warpwatch/**"})
              .empty();
}

void Repository::stamp(Run& run) const {
  if (!resolve("HEAD")) {
    run.dirty = true;  // Nothing has been committed yet.
    return;
  }
  const auto head = commit("HEAD");
  run.commit = head.hash;
  run.date = head.date;
  run.branch = this->run({"branch", "--show-current"});
  if (run.branch.empty()) run.branch = ci_branch(head.hash);
  run.dirty = dirty();
  run.pull_request = pull_request_of(run.branch);
  for (const auto& tag : tags()) {
    if (tag.commit == head.hash && !run.dirty) run.tags["release"] = tag.name;
  }
}

}  // namespace warpwatch::git
