#include "measure/adapters/forks.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "core/os/files.hpp"
#include "core/os/variable.hpp"
#include "measure/protocol/channel.hpp"
#include "measure/protocol/messages.hpp"

namespace warpwatch::adapters {
namespace {

using Event = os::Process::Event;

/// For a fork, for a killed launch to go, and for the parent's wrapper to finish.
constexpr double kAnswerSeconds = 10;

/// "0" for fresh interpreters, and "1" for forks also where the host is timed.
std::string users_choice(const os::Command& command) {
  constexpr const char* kVariable = "WARPWATCH_FORK";
  const auto own = command.environment.find(kVariable);
  auto choice = own != command.environment.end() ? own->second : os::variable(kVariable);
  if (!choice.empty() && choice != "0" && choice != "1") {
    throw Error("{}={}: it must be 0 or 1", kVariable, choice);
  }
  return choice;
}

}  // namespace

/// The process that we started, and the parent within it, once one has connected.
class Forks::Family {
 public:
  Family(os::Command command, os::Process::Output output)
      : first_(std::move(command)), listener_(socket()), process_(offered(first_), output) {}
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;

  ~Family() {
    if (!parent_) return;
    parent_.reset();
    try {
      process_.wait(os::now() + kAnswerSeconds);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is killed next.
    }
  }

  os::Process& process() { return process_; }
  [[nodiscard]] const std::optional<os::Ending>& ending() const { return ending_; }

  /// Says whether the parent has begun another launch. The last must have been ended.
  bool fork(const os::Command& command) {
    const auto is_kept = [&](const auto& was) { return command.environment.contains(was.first); };
    if (!parent_ || command.argv != first_.argv || command.directory != first_.directory ||
        !std::ranges::all_of(first_.environment, is_kept)) {
      return false;
    }
    std::string request;
    for (const auto& variable : command.environment) {
      if (std::ranges::count(first_.environment, variable) > 0) continue;
      request += variable.first + '=' + variable.second + '\0';
    }
    process_.wait(0);
    process_.clear_log();
    parent_->send(request);
    // An earlier parent first reports the end of a later one, if that has died.
    for (launch_ = 0; parent_ && launch_ == 0;) hear_news();
    ending_.reset();
    return parent_.has_value();
  }

  Event wait(double deadline, int descriptor) {
    while (!ending_) {
      const auto event = process_.wait(deadline, descriptor, news());
      if (event == Event::deadline) return event;
      if (event == Event::ended) ending_ = process_.ending();
      if (os::wait_readable(std::array{descriptor}, 0)) return Event::readable;
      if (!ending_) hear_news();
    }
    return process_.wait(0, descriptor) == Event::readable ? Event::readable : Event::ended;
  }

  void signal(int number) const { kill(-(launch_ != 0 ? launch_ : process_.pid()), number); }

  /// Ends the launch and what it started, and says whether the parent can go on.
  bool end_launch() {
    while (has_news()) hear_news();
    if (launch_ == 0) return false;
    signal(SIGKILL);
    if (!parent_) return false;
    // As for any process, only one that exits by itself may leave daemons, and not in its group.
    if (!ending_ || ending_->signal != 0) os::Descendants(parent_pid_).kill_all();
    while (parent_ && !ending_) hear_news();
    return parent_.has_value();
  }

 private:
  [[nodiscard]] std::filesystem::path socket() const { return folder_.path() / "parent"; }

  [[nodiscard]] os::Command offered(os::Command command) const {
    command.environment["WARPWATCH_PARENT"] = socket();
    return command;
  }

  [[nodiscard]] int news() const {
    return parent_ ? parent_->descriptor() : listener_.descriptor();
  }

  [[nodiscard]] bool has_news() const {
    pollfd polled{news(), POLLIN, 0};
    return poll(&polled, 1, 0) > 0;
  }

  /// Lets the parent go if it has died, or doesn't answer.
  void hear_news() {
    if (!parent_) {
      parent_ = listener_.accept();
      const timeval limit{static_cast<time_t>(kAnswerSeconds), 0};
      setsockopt(parent_->descriptor(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    }
    std::array<int, 3> numbers{};
    const auto& [has_ended, first, second] = numbers;
    if (recv(parent_->descriptor(), &numbers, sizeof numbers, MSG_WAITALL) != sizeof numbers) {
      parent_.reset();
    } else if (has_ended != 0) {
      ending_ = os::Ending{first, second};
    } else {
      parent_pid_ = first;
      launch_ = second;
    }
  }

  os::Command first_;
  os::TempDir folder_;
  protocol::Listener listener_;
  os::Process process_;
  std::optional<protocol::Channel> parent_;
  pid_t parent_pid_ = 0;
  pid_t launch_ = 0;  ///< Zero as long as it is in the group of `process_`.
  std::optional<os::Ending> ending_;
};

struct Forks::State {
  os::TempDir folder;  ///< The launches note there what they had to import after the fork.
  std::unique_ptr<Family> idle;
  bool times_host = false;
  bool renewed = false;
};

/// Has the family to itself while it runs, and hands it back if it can fork again.
class Forks::Launch final : public conductor::WorkerProcess {
 public:
  Launch(std::shared_ptr<State> state, std::unique_ptr<Family> family, bool ignores_host)
      : state_(std::move(state)), family_(std::move(family)), ignores_host_(ignores_host) {}
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  ~Launch() override {
    if (family_->end_launch() && (ignores_host_ || !state_->times_host)) {
      state_->idle = std::move(family_);
    }
  }

  Event wait(double deadline, int descriptor) override {
    return family_->wait(deadline, descriptor);
  }
  [[nodiscard]] os::Ending ending() const override { return *family_->ending(); }
  void signal(int number) override { family_->signal(number); }
  [[nodiscard]] std::string log() const override { return family_->process().log(); }
  void clear_log() override { family_->process().clear_log(); }
  void note_host_timing() override { state_->times_host |= !ignores_host_; }

 private:
  std::shared_ptr<State> state_;
  std::unique_ptr<Family> family_;
  bool ignores_host_;  ///< The user has chosen forks, or its times are not kept.
};

Forks::Forks(bool times_host) : state_(std::make_shared<State>()) {
  state_->times_host = times_host;
}

conductor::StartProcess Forks::start(const conductor::Session& session, const os::Command& command,
                                     os::Process::Output output) const {
  const auto choice = users_choice(command);
  const bool is_profiled = command.environment.contains("CUDA_INJECTION64_PATH");
  const auto fresh = conductor::child_processes(command, output);
  return [=, &session, state = state_](
             const std::filesystem::path& socket) -> std::unique_ptr<conductor::WorkerProcess> {
    if (choice == "0" || (state->times_host && choice != "1")) return fresh(socket);
    if (session.wants_second_parents && !std::exchange(state->renewed, true)) state->idle.reset();
    auto own = command;
    own.environment[protocol::kSocketVariable] = socket;
    own.environment["WARPWATCH_LATE"] = state->folder.path() / "late";
    if (session.settings.verbose) own.environment["WARPWATCH_VERBOSE"] = "1";
    auto family = std::move(state->idle);
    if (!family || !family->fork(own)) {
      if (is_profiled) return fresh(socket);  // Its forks would be profiled too.
      family = std::make_unique<Family>(own, output);
    }
    family->process().set_output(output);
    return std::make_unique<Launch>(state, std::move(family), choice == "1" || is_profiled);
  };
}

}  // namespace warpwatch::adapters
