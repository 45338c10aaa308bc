#pragma once

#include <functional>

#include "core/model/error.hpp"
#include "core/model/run.hpp"

namespace warpwatch::conductor {

inline constexpr double kDefaultTimeout = 60;

/// A state that a GPU is kept in, and what the runs are to say of it.
struct GpuState {
  std::shared_ptr<void> hold;  ///< Puts the GPU back when it goes.
  Params tags;
  std::vector<Warning> warnings;
};

/// Why the suites are opened.
enum class Purpose {
  list,   ///< Nothing will be timed.
  run,    ///< The user runs them in place, so a script's own tables and plots are wanted.
  judge,  ///< For a verdict or a record, which leaves no trace in the checkout.
};

/// What every command that measures lets the user choose. Absent means the default.
struct Settings {
  Selection selection;
  std::vector<std::string> suites;  ///< Of warpwatch.toml, which the caller has chosen by.
  std::optional<int> device;
  std::optional<Timer> timer;
  std::optional<Cache> cache;
  std::optional<double> timeout;  ///< For one case in one launch.
  std::optional<double> budget;   ///< For everything, set-up included.
  std::string machine;
  bool verbose = false;
  bool stream = false;  ///< Tell of each implementation in a sweep once it has had its turns.
  std::vector<std::string> arguments;  ///< The programs' own.
  std::vector<std::string> intercept;  ///< Timing functions in Python scripts, as MODULE:FUNCTION.
  Purpose purpose = Purpose::judge;
  /// Which of the selected cases are this process's, if others measure the rest.
  std::function<bool(const CaseId&)> shard;
  /// Called for each GPU once it is ours. The session keeps the answer until it gives the GPU up.
  std::function<GpuState(const Gpu&)> prepare_gpu;
  bool prepares_gpu = false;  ///< Whether the user asked for that.

  /// The options that keep a run from being a whole and ordinary one; empty if there are none.
  [[nodiscard]] std::string describe_selection() const;

  [[nodiscard]] bool selects(const CaseId& id) const {
    return selection.selects(id) && (!shard || shard(id));
  }
};

}  // namespace warpwatch::conductor
