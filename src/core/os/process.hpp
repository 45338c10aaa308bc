#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/os/descendants.hpp"
#include "core/os/descriptor.hpp"
#include "core/os/keeper.hpp"
#include "core/os/wait.hpp"

// What warpwatch needs of Linux. Child processes are here and in supervise.hpp; files, locks and
// signals have headers of their own.
namespace warpwatch::os {

struct Command {
  std::vector<std::string> argv;
  std::map<std::string, std::string> environment;  ///< Laid over ours.
  std::filesystem::path directory;                 ///< Ours, if empty.
  std::filesystem::path input;  ///< A file for its standard input, unless it shares ours.
  /// Is shown the command's processes again and again while it is waited for, and may throw.
  std::function<void(const Descendant&)> watch;
};

/// `text` as a line for /bin/sh. Arguments pushed onto its argv follow the line's last word.
Command shell_command(const std::string& text);

/// "passed the time limit of 60 s (see --timeout)"
std::string describe_timeout(double seconds);
/// The last lines of a program's output.
std::string last_lines(std::string_view log, std::size_t lines);
/// "the program WHAT; it printed: ...", with the last few lines of its output.
std::string describe_failure(std::string_view what, std::string_view log);

/// A child in a process group of its own. It dies with this object or this process, and so does all
/// that it started (see Keeper), but for the daemons of a child that exited by itself. It has no
/// standard input unless it is given one, and none of the tokens in our environment.
class Process {
 public:
  enum class Output {
    keep,     ///< The end of stdout and stderr is kept in `log`.
    show,     ///< The same, and all of it is copied to our stderr.
    capture,  ///< All of stdout is kept in `captured`, and the end of stderr in `log`.
    share,    ///< It has our own stdin, stdout, stderr and process group, as a shell's child would.
    aside,    ///< The same, but its stdout is our stderr.
  };

  /// Throws if the program cannot be started.
  explicit Process(const Command& command, Output output = Output::keep);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  enum class Event { readable, ended, deadline };
  /// Collects output until either descriptor can be read, the child ends, or the deadline passes.
  Event wait(double deadline, int descriptor = -1, int other = -1);
  /// Changes between `keep` and `show`.
  void set_output(Output output) { output_ = output; }
  /// After Interrupted, passes the signal on and waits for the child to end in its own time.
  void await_interrupted();
  [[nodiscard]] bool shares_streams() const { return output_ >= Output::share; }

  [[nodiscard]] pid_t pid() const { return keeper_->child(); }
  /// The child, and all that it started.
  [[nodiscard]] Descendants descendants() const { return Descendants(keeper_->pid()); }
  /// Known once `wait` has said `ended`.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  [[nodiscard]] const std::string& captured() const { return captured_; }
  /// The end of its output.
  [[nodiscard]] const std::string& log() const { return log_; }
  void clear_log() { log_.clear(); }

 private:
  void look_for_ending();
  void show_descendants();
  void collect(Descriptor& pipe);

  Output output_;
  std::function<void(const Descendant&)> watch_;
  std::set<pid_t> strangers_;  ///< Those that were there before it.
  double next_watch_ = kForever;
  Descriptor log_pipe_;
  Descriptor capture_pipe_;
  std::string log_;
  std::string captured_;
  std::optional<Ending> ending_;
  std::optional<Keeper> keeper_;
};

}  // namespace warpwatch::os
