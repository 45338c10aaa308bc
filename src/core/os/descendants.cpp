#include "core/os/descendants.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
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
  double cpu_seconds = 0;
};

/// Every process, by its parent. The fields are those of proc_pid_stat(5).
std::map<pid_t, std::vector<Listed>> list_processes() {
  constexpr int kParentField = 4;
  constexpr int kUserTimeField = 14;
  constexpr int kThreadsField = 20;
  std::map<pid_t, std::vector<Listed>> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const pid_t pid = std::atoi(entry->path().filename().c_str());
    std::string text;
    if (pid == 0 || !std::getline(std::ifstream(entry->path() / "stat"), text, '\0')) continue;
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    int threads = 0;
    fields >> state >> parent;
    double ticks = 0;
    for (int field = kParentField + 1; field < kThreadsField; ++field) {
      field == kUserTimeField ? fields >> ticks : fields >> text;
    }
    const double seconds = ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
    // A process shows as a zombie once its first thread has gone, though others hold its files.
    if (fields >> threads) children[parent].push_back({pid, state != 'Z' || threads > 1, seconds});
  }
  return children;
}

std::vector<Listed> running_below(pid_t root) {
  auto children = list_processes();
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
  std::ifstream file(std::filesystem::path("/proc") / std::to_string(pid) / name);
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace

std::vector<Descendant> Descendants::running() const {
  std::vector<Descendant> all;
  for (const auto& [pid, running, cpu_seconds] : running_below(root_)) {
    Descendant one{words_of(pid, "cmdline"), words_of(pid, "environ"), cpu_seconds};
    const bool steady =
        one.environment == words_of(pid, "environ") && one.argv == words_of(pid, "cmdline");
    if (steady && !one.argv.empty()) all.push_back(std::move(one));
  }
  return all;
}

bool Descendants::signal(int number) const {
  bool any = false;
  for (const auto& process : running_below(root_)) any |= kill(process.pid, number) == 0;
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
