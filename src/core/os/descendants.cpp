#include "core/os/descendants.hpp"

#include <dirent.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>
#include <thread>
#include <vector>

#include "core/os/second_signal.hpp"
#include "core/os/wait.hpp"

namespace warpwatch::os {
namespace {

constexpr auto kLookPeriod = std::chrono::milliseconds(10);
/// A killed process holds the GPU until the driver lets it go, which a hung one may never do.
constexpr double kDyingSeconds = 30;

struct Listed {
  pid_t pid = 0;
  bool running = false;
  pid_t parent = 0;
};

std::filesystem::path folder_of(pid_t pid) { return "/proc/" + std::to_string(pid); }

/// These processes, by their parents. The fields are those of proc_pid_stat(5).
std::map<pid_t, std::vector<Listed>> list_processes(const std::set<pid_t>& pids) {
  constexpr int kParentField = 4;
  constexpr int kThreadsField = 20;
  std::map<pid_t, std::vector<Listed>> children;
  for (const pid_t pid : pids) {
    std::string text;
    if (!std::getline(std::ifstream(folder_of(pid) / "stat"), text, '\0')) continue;
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    int threads = 0;
    fields >> state >> parent;
    for (int field = kParentField + 1; field < kThreadsField; ++field) fields >> text;
    // A process shows as a zombie once its first thread has gone, though others hold its files.
    if (fields >> threads) children[parent].push_back({pid, state != 'Z' || threads > 1, parent});
  }
  return children;
}

std::vector<Listed> running_below(pid_t root, const std::set<pid_t>& among) {
  auto children = list_processes(among);
  std::vector<Listed> all;
  for (std::vector<pid_t> parents{root}; !parents.empty();) {
    const auto family = children.extract(parents.back());
    parents.pop_back();
    if (!family) continue;
    for (const auto& process : family.mapped()) {
      parents.push_back(process.pid);
      if (process.running) all.push_back(process);
    }
  }
  return all;
}

std::vector<std::string> words_of(pid_t pid, const char* name) {
  std::ifstream file(folder_of(pid) / name);
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace

std::set<pid_t> all_processes() {
  std::set<pid_t> pids;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc"), closedir);
  while (const auto* entry = folder ? readdir(folder.get()) : nullptr) {
    if (const pid_t pid = std::atoi(entry->d_name); pid != 0) pids.insert(pids.end(), pid);
  }
  return pids;
}

std::vector<Descendant> Descendants::running(std::set<pid_t>& strangers) const {
  auto others = all_processes();
  std::erase_if(strangers, [&](pid_t pid) { return others.erase(pid) == 0; });
  std::vector<Descendant> all;
  for (const auto& [pid, running, parent] : running_below(root_, others)) {
    Descendant one{words_of(pid, "cmdline"), words_of(pid, "environ"), words_of(parent, "cmdline")};
    const bool steady =
        one.environment == words_of(pid, "environ") && one.argv == words_of(pid, "cmdline");
    if (steady && !one.argv.empty()) all.push_back(std::move(one));
  }
  return all;
}

bool Descendants::signal(int number) const {
  bool any = false;
  for (const auto& process : running_below(root_, all_processes()))
    any |= kill(process.pid, number) == 0;
  return any;
}

void Descendants::ask_to_end(int number, double grace) const {
  for (const double end = now() + grace; signal(number) && now() < end && !signalled_twice();
       number = 0) {
    std::this_thread::sleep_for(kLookPeriod);
  }
}

void Descendants::kill_all() const {
  const double end = now() + kDyingSeconds;
  while (signal(SIGKILL) && now() < end) std::this_thread::sleep_for(kLookPeriod);
}

}  // namespace warpwatch::os
