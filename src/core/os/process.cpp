#include "core/os/process.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "core/os/credentials.hpp"
#include "core/os/second_signal.hpp"
#include "core/text/log.hpp"

namespace warpwatch::os {
namespace {

constexpr std::size_t kLogBytes = 16 << 10;

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::string name(text.substr(0, text.find('=')));
    const auto value = text.substr(std::min(name.size() + 1, text.size()));
    if (is_credential(name, value) || command.environment.contains(name)) continue;
    entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct Pipe {
  Descriptor out;
  Descriptor in;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

Command shell_command(const std::string& text) {
  const auto line = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return {{"/bin/sh", "-c", line + R"( ${1+"$@"})", "sh"}};
}

std::string describe_timeout(double seconds) {
  return fmt::format("passed the time limit of {:g} s (see --timeout)", seconds);
}

std::string last_lines(std::string_view log, std::size_t lines) {
  const auto text = log.substr(0, log.find_last_not_of(" \t\r\n") + 1);
  auto start = text.size();
  while (lines-- > 0 && start != std::string::npos) {
    start = start == 0 ? std::string::npos : text.rfind('\n', start - 1);
  }
  return std::string(text.substr(start + 1));
}

std::string describe_failure(std::string_view what, std::string_view log) {
  const auto printed = last_lines(log, 5);
  return fmt::format("the program {}{}{:.1000}", what,
                     printed.empty() ? "" : "; it printed: ", printed);
}

Process::Process(const Command& command, Output output) : output_(output), watch_(command.watch) {
  if (watch_) strangers_ = all_processes();
  auto arguments = command.argv;
  auto environment = environment_of(command);
  const auto argv = c_strings(arguments);
  auto envp = c_strings(environment);
  auto log = make_pipe();
  auto capture = output == Output::capture ? make_pipe() : Pipe{};
  auto failure = make_pipe();
  keeper_.emplace([&] {
    if (output == Output::aside) dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!shares_streams()) {
      setsid();
      dup2(open(command.input.empty() ? "/dev/null" : command.input.c_str(), O_RDONLY | O_CLOEXEC),
           STDIN_FILENO);
      dup2((capture.in ? capture.in : log.in).get(), STDOUT_FILENO);
      dup2(log.in.get(), STDERR_FILENO);
    }
    environ = envp.data();
    if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
      execvp(argv[0], argv.data());
    }
    const int error = errno;
    _exit(write(failure.in.get(), &error, sizeof error) < 0 ? 126 : 127);
  });
  failure.in = Descriptor();
  if (int error = 0; read(failure.out.get(), &error, sizeof error) > 0) {
    throw Error("cannot start {}: {}", command.argv.front(), std::strerror(error));
  }
  log_pipe_ = std::move(log.out);
  capture_pipe_ = std::move(capture.out);
  if (watch_) next_watch_ = now();
}

void Process::show_descendants() {
  const double began = now();
  if (began < next_watch_) return;
  for (const auto& descendant : descendants().running(strangers_)) watch_(descendant);
  // Python takes longer than the shortest pause to start. This takes a twentieth of a core at most.
  next_watch_ = began + std::max(0.005, 20 * (now() - began));
}

void Process::look_for_ending() {
  if (ending_) return;
  ending_ = keeper_->take_ending();
  if (!ending_) return;
  if (!shares_streams()) kill(-pid(), SIGKILL);
  if (ending_->signal == 0) keeper_->spare_daemons();
}

void Process::await_interrupted() {
  if (const int signal = signal_to_pass_on(); signal != 0) kill(pid(), signal);
  for (look_for_ending(); !ending_; look_for_ending()) {
    if (signalled_twice()) kill(pid(), SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Process::Event Process::wait(double deadline, int descriptor, int other) {
  for (;;) {
    look_for_ending();
    if (!ending_) show_descendants();
    // A grandchild can hold the pipes open, so once the child has ended they are only drained.
    const auto ready = wait_readable(std::array{descriptor, log_pipe_.get(), capture_pipe_.get(),
                                                other, ending_ ? -1 : keeper_->descriptor()},
                                     ending_ ? 0 : std::min(deadline, next_watch_));
    if (ready == 0 || ready == 3) return Event::readable;
    if (ready == 1 || ready == 2) collect(ready == 1 ? log_pipe_ : capture_pipe_);
    if (ready == 4) continue;
    if (ending_ && (!ready || now() >= deadline)) return Event::ended;
    if (now() >= deadline) return Event::deadline;
  }
}

void Process::collect(Descriptor& pipe) {
  std::array<char, 1 << 16> chunk;
  const auto got = read(pipe.get(), chunk.data(), chunk.size());
  if (got <= 0) {
    pipe = Descriptor();
  } else if (&pipe == &capture_pipe_) {
    captured_.append(chunk.data(), got);
  } else {
    if (output_ == Output::show)
      warpwatch::log::relay({chunk.data(), static_cast<std::size_t>(got)});
    log_.append(chunk.data(), got);
    if (log_.size() > kLogBytes) log_.erase(0, log_.size() - kLogBytes);
  }
}

}  // namespace warpwatch::os
