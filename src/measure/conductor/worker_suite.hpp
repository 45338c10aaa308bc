#pragma once

#include <map>
#include <random>

#include "measure/conductor/case_measurement.hpp"
#include "measure/conductor/program.hpp"
#include "measure/conductor/session.hpp"
#include "measure/conductor/suite.hpp"

namespace warpwatch::conductor {

/// More launches than this in one process would outweigh the other processes'.
inline constexpr int kMostRepeats = 4;

/// A suite whose program speaks the worker protocol. Besides whole launches it opens single
/// cases, so that two suites can take turns.
class WorkerSuite final : public Suite {
 public:
  /// `program.command` is unused: `factory` begins the launches.
  WorkerSuite(Session& session, Program program, WorkerFactory factory);
  WorkerSuite(Session& session, const Program& program);

  std::vector<CaseId> cases() override;
  void launch(const Wanted& wanted, const Deliver& deliver) override;
  bool run_pass(const CaseId& id, Pass& pass) override;
  [[nodiscard]] std::optional<Gpu> gpu() const override;

  /// Begins a worker's process, unless there is one. Call it on the main thread.
  void spawn();
  /// Makes the worker ready to open cases, spawning one if need be. After `spawn`, two suites may
  /// start at once on two threads. Throws protocol::CaseEnded if the program's set-up fails.
  void start();
  /// Opens a case, starting a worker if need be. When this or the CaseMeasurement throws
  /// protocol::CaseEnded, pass that to `stopped`.
  CaseMeasurement open(const CaseId& id);
  /// From here on, launches also give their work, which only a comparison needs.
  void ask_for_work() { compared_ = true; }
  /// Whether opening the case again in one worker is as good as a fresh process. It is known once
  /// the case has been opened.
  [[nodiscard]] bool repeats(const CaseId& id) const {
    return cases_.at(id).repeatable.value_or(false);
  }
  /// From here on, `launch` measures such a case again while it is wanted, up to kMostRepeats
  /// times.
  void begin_repeating() { repeating_ = true; }
  /// Sets up what the case shares with the others of its catalog. Until `unshare`, several of them
  /// may be open; the latest must finish first. Both may throw protocol::CaseEnded.
  void share(const CaseId& id);
  void unshare();
  /// Whether its cases should be opened in their order. A script must start again to go back.
  [[nodiscard]] bool is_ordered() const { return ordered_; }
  /// Empty unless the case is from a catalog.
  [[nodiscard]] const std::string& baseline(const CaseId& id) const {
    return cases_.at(id).info.baseline;
  }
  /// Set for a name that was asked for, and that the program doesn't know.
  [[nodiscard]] const std::optional<protocol::CaseEnded>& refusal(const CaseId& id) const {
    return cases_.at(id).refusal;
  }
  /// The method that the next measurement will ask for.
  [[nodiscard]] const protocol::Method& method(const CaseId& id) const {
    return cases_.at(id).method;
  }

  /// The case's result. After a failure this also ends the worker, unless that recovers. No
  /// CaseMeasurement may be used afterwards.
  Result stopped(const CaseId& id, const protocol::CaseEnded& why);
  /// Ends the launch; the next measurement gets a fresh process.
  void end();

  /// Later measurements use this method. By default they keep to the first measurement's, since
  /// samples that were taken in different ways can't be pooled.
  void force_method(const CaseId& id, const protocol::Method& method);

  /// It changes with the benchmark's own source. Empty if the worker doesn't say.
  [[nodiscard]] const std::string& version(const CaseId& id) const {
    return cases_.at(id).info.version;
  }

 private:
  void greet();
  void learn_cases(protocol::Hello hello);
  [[nodiscard]] double default_timeout() const;

  struct Case {
    protocol::CaseInfo info;  ///< With the id that the worker knows it by.
    protocol::Method method;
    std::optional<protocol::CaseEnded> refusal;
    /// In a sweep, this sends the case's rounds to the worker that it shares with its rivals.
    std::shared_ptr<RoundSource> turns;
    std::optional<bool> repeatable;            ///< Unless any of its launches has said otherwise.
    std::optional<std::string> failure_again;  ///< Of a repeat in `launch`.
  };
  /// Starts a worker if need be, and gives it the time to open the case.
  Case& prepare_case(const CaseId& id);
  [[nodiscard]] double time_limit(const Case& known) const;

  Session& session_;
  Program program_;
  WorkerFactory factory_;
  std::unique_ptr<Worker> worker_;
  enum class Stage { spawned, greeted, started } stage_ = Stage::spawned;

  std::optional<std::vector<CaseId>> order_;
  std::map<CaseId, Case> cases_;
  bool finds_devices_ = false;
  bool ordered_ = false;
  bool repeating_ = false;
  bool compared_ = false;
  bool sharing_ = false;
  std::optional<protocol::DeviceFound> device_;
  int launches_ = 0;
};

}  // namespace warpwatch::conductor
