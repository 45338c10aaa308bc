#pragma once

#include <memory>
#include <optional>

#include "measure/adapters/forks.hpp"
#include "measure/adapters/write_journal.hpp"
#include "measure/conductor/program.hpp"
#include "measure/conductor/session.hpp"
#include "measure/conductor/worker.hpp"

namespace warpwatch::adapters {

/// One process of a script.
struct ScriptProcess {
  std::shared_ptr<void> journal_hold;  ///< Declared first, so that it goes after the process.
  std::unique_ptr<conductor::Worker> worker;
  /// What it prints and writes is the user's own report, so it must not pass any case by.
  bool reports = false;
};

/// What one run to its end, with nothing timed, has shown of a script.
struct ScriptListing {
  std::vector<protocol::CaseInfo> cases;       ///< In its own order, and by the ids that it knows.
  std::optional<protocol::CaseEnded> failure;  ///< Why it did not reach its end.
  std::optional<protocol::DeviceFound> device;
  bool own_timing = false;  ///< It fails on stand-ins, so its own functions time the other cases.
  bool complete = false;
  Forks forks;  ///< The process that listed it may have left a parent for the others.
};

/// A Python script whose calls of timing functions are its cases: their list, and its processes.
///
/// The list comes from one run in which no case is timed, and the script gets stand-ins for the
/// times. Every process but the one that reports has its files put back.
class Script {
 public:
  /// `command` starts the script, which is `program` or one in its folder. `module` is its name
  /// within that folder, and empty for a script that stands alone.
  Script(conductor::Session& session, const conductor::Program& program, os::Command command,
         std::string module);

  /// Runs it to its end, unless that was done when the program was opened before.
  void list();

  [[nodiscard]] const std::string& module() const { return module_; }
  [[nodiscard]] const auto& cases() const { return listing_->cases; }
  [[nodiscard]] const auto& failure() const { return listing_->failure; }
  [[nodiscard]] const auto& device() const { return listing_->device; }

  /// Begins the next process, unless there is one, and doesn't wait for it. Call it on the main
  /// thread.
  void spawn();
  /// The same, unless it has been listed.
  void spawn_for_listing();
  [[nodiscard]] bool is_spawned() const { return next_ != nullptr; }
  /// That process, or else a new one, once it has done its imports. Throws protocol::CaseEnded if
  /// it fails.
  std::unique_ptr<ScriptProcess> take();

  /// The time for the script's own work between two cases, which may compile kernels.
  [[nodiscard]] double step_limit() const;

 private:
  void run_through();
  void try_own_timing();

  conductor::Session& session_;
  os::Command command_;
  std::string module_;
  std::shared_ptr<WriteJournal> journal_ = WriteJournal::shared();

  std::shared_ptr<ScriptListing> listing_;
  bool for_one_pass_;
  int spawned_;  ///< The first process lists the cases, and the second may report.
  std::unique_ptr<ScriptProcess> next_;
};

/// The time that `Script::step_limit` gives by default, and a case's for its first calls.
inline constexpr double kScriptCompileSeconds = 300;

}  // namespace warpwatch::adapters
