#pragma once

#include <memory>

#include "measure/conductor/session.hpp"
#include "measure/conductor/worker_process.hpp"

namespace warpwatch::adapters {

/// The launches of one Python suite, which pays for its imports once if it can.
///
/// The first launch is an ordinary process. If its imports are slow, it leaves a parent behind that
/// has done them and has not initialized CUDA (python/warpwatch/_fork). That parent connects to
/// the socket in WARPWATCH_PARENT, and the later launches are its forks, one at a time:
///
///     to us           three ints: 0, the parent's pid, and that of the launch, a session's leader
///     to us           three ints, once that has ended: 1, its exit status and its signal
///     to the parent   NAME=VALUE and a zero byte for each variable in which the next launch
///                     differs from the first, and then a newline
///
/// A launch may leave a new parent, which takes the socket over, and says so by the first message.
/// They all stay below the first process's keeper, and print into its log. The parent exits when
/// the last copy of this object goes.
///
/// Forks share an address layout and a hash seed, and so an offset in their speed on the host that
/// their spread would not show. So a suite that is timed on the host gets fresh interpreters.
/// For `host_time`, see Session::wants_second_parents.
class Forks {
 public:
  /// Unless `times_host` is known in advance, the cases show it as they are opened.
  explicit Forks(bool times_host = false);

  /// The commands may differ only in variables that the imports don't read.
  [[nodiscard]] conductor::StartProcess start(const conductor::Session& session,
                                              const os::Command& command,
                                              os::Process::Output output) const;

 private:
  class Family;
  struct State;
  class Launch;
  std::shared_ptr<State> state_;
};

}  // namespace warpwatch::adapters
