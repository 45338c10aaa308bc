#pragma once

#include <functional>
#include <memory>

#include "core/os/process.hpp"

namespace warpwatch::conductor {

/// The process in which a worker runs, however it came to be: started by us, or forked by a parent
/// that has done the slow set-up once. The process ends with this object.
class WorkerProcess {
 public:
  virtual ~WorkerProcess() = default;

  /// Collects its output until `descriptor` can be read, it ends, or the deadline passes.
  virtual os::Process::Event wait(double deadline, int descriptor) = 0;
  /// Known once `wait` has said `ended`.
  [[nodiscard]] virtual os::Ending ending() const = 0;
  /// Signals it, and any wrapper around it.
  virtual void signal(int number) = 0;

  /// The end of what it has printed since `clear_log`.
  [[nodiscard]] virtual std::string log() const = 0;
  virtual void clear_log() = 0;

  /// Tells it that the host's speed counts in a case's `time`. That depends on the layout of the
  /// process's memory, which the next launch must then not share.
  virtual void note_host_timing() {}
};

/// Begins a process that will connect to this socket, without waiting for it.
using StartProcess =
    std::function<std::unique_ptr<WorkerProcess>(const std::filesystem::path& socket)>;

/// Starts `command` as our own child, with the socket named in its environment. A child ends with
/// the thread that began it, so start it on the main thread.
StartProcess child_processes(os::Command command, os::Process::Output output);

}  // namespace warpwatch::conductor
