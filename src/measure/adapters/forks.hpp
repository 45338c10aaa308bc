#pragma once

#include <memory>

#include "measure/conductor/worker_process.hpp"

namespace warpwatch::adapters {

/// The launches of one Python suite, which pays for its imports once if it can.
///
/// The first launch is an ordinary process. If its imports are slow, it leaves a parent behind that
/// has done them and has not initialized CUDA (python/warpwatch/_fork.py). That parent connects to
/// the socket in WARPWATCH_PARENT, and the later launches are its forks, one at a time:
///
///     parent -> us    two ints: its own pid, and that of the launch, which leads a session
///     parent -> us    two ints, once that has ended: its exit status and its signal
///     us -> parent    NAME=VALUE and a zero byte for each variable in which the next launch
///                     differs from the first, and then a newline
///
/// They all stay below the first process's keeper, and print into its log. The parent exits when
/// the last copy of this object goes.
///
/// Forks share an address layout and a hash seed, and so an offset in their speed on the host that
/// their spread would not show. So a suite that is timed on the host gets fresh interpreters.
class Forks {
 public:
  Forks();

  /// The commands may differ only in variables that the imports don't read. If `verbose`, the
  /// first launch says what keeps its forks from starting later.
  [[nodiscard]] conductor::StartProcess start(os::Command command, os::Process::Output output,
                                              bool verbose) const;

 private:
  class Family;
  struct State;
  class Launch;
  std::shared_ptr<State> state_;
};

}  // namespace warpwatch::adapters
