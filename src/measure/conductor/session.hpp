#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "core/model/run.hpp"
#include "core/os/file_lock.hpp"
#include "core/os/process.hpp"
#include "measure/conductor/settings.hpp"

namespace warpwatch::conductor {

/// What all the suites of one command share: its settings, its clock, and its turn on the GPU.
class Session {
 public:
  explicit Session(Settings chosen, std::function<double()> clock = os::now);

  /// Waits until no other warpwatch is using this GPU, and keeps it until the session ends.
  void claim(const Gpu& gpu);
  /// Seconds since the session began, without that waiting.
  [[nodiscard]] double elapsed() const { return clock_() - began_; }

  [[nodiscard]] os::Process::Output output() const {
    return settings.verbose ? os::Process::Output::show : os::Process::Output::keep;
  }

  /// A run with no results yet, which says where and when it was measured.
  [[nodiscard]] Run new_run(const std::optional<Gpu>& gpu) const;

  const Settings settings;
  /// Launches that are forks must come from a second parent, since a verdict may rest on an offset
  /// that all forks of the first one share.
  std::atomic<bool> wants_second_parents = false;

 private:
  std::function<double()> clock_;
  double began_;
  Date date_ = date_now();
  std::mutex claiming_;
  std::map<std::string, os::FileLock> claims_;
  std::map<std::string, GpuState> states_;  ///< They end before the claims do.
};

}  // namespace warpwatch::conductor
