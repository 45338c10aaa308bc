#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <vector>

namespace warpwatch::os {

/// A process, as it was started. Another user's has an empty environment.
struct Descendant {
  std::vector<std::string> argv;
  std::vector<std::string> environment;  ///< NAME=VALUE
  std::vector<std::string> parent_argv;
};

/// The ids of all the processes that there are.
std::set<pid_t> all_processes();

/// The processes below one process, in whatever process group or session. That process should be a
/// child subreaper, as a Keeper is, or else orphans are lost from sight.
class Descendants {
 public:
  explicit Descendants(pid_t root) : root_(root) {}

  /// Those that run now, but for any that is just ending or becoming another program. The
  /// `strangers` are known not to be among them, which spares reading them; those that have ended
  /// are taken out, since their ids may be used again.
  [[nodiscard]] std::vector<Descendant> running(std::set<pid_t>& strangers) const;
  /// Sends the signal once, and waits up to `grace` seconds for them to end, or until the user's
  /// second interrupt. A signal of zero only waits.
  void ask_to_end(int number, double grace) const;
  /// Kills them, and waits until they have gone.
  void kill_all() const;

 private:
  /// Signals those that still run, and says whether any could be.
  [[nodiscard]] bool signal(int number) const;

  pid_t root_;
};

/// How long a build gets between SIGTERM and SIGKILL. Killed outright, make would leave a
/// half-written object that looks up to date.
inline constexpr double kCleanUpSeconds = 0.5;

}  // namespace warpwatch::os
