#pragma once

#include "measure/conductor/worker.hpp"

namespace warpwatch::conductor {

enum class WarmUp {
  brief,      ///< Until two rounds agree. Enough where two sides take turns and share any drift.
  sustained,  ///< Also until the power cap has had time to act, if the case may meet it.
};

/// One open case in one launch. Every call may throw protocol::CaseEnded.
class CaseMeasurement {
 public:
  CaseMeasurement(RoundSource& worker, CaseId id, const protocol::Opened& opened,
                  std::optional<Gpu> gpu);

  [[nodiscard]] const protocol::Method& method() const { return opened_.method; }
  [[nodiscard]] double sample_seconds() const { return opened_.sample_seconds; }

  /// False for a case that has only metrics of its own. Asking it for rounds does nothing.
  [[nodiscard]] bool is_timed() const { return sample_seconds() > 0; }

  [[nodiscard]] bool is_repeatable() const { return opened_.repeatable; }
  [[nodiscard]] bool is_power_hungry() const { return opened_.power_hungry; }
  /// Whether the clock is up, and the case is unlikely to bring it down. It needs no warming up.
  [[nodiscard]] bool is_steady() const { return opened_.warm && !opened_.power_hungry; }

  /// Times rounds, and throws them away, until their times settle.
  void warm_up(WarmUp how);
  /// Calls the body so many times, and keeps nothing.
  void call(int times);

  /// Times one round and keeps it.
  void round(int samples);
  /// Takes further samples of `host_time` alone.
  void host_round(int samples);
  /// The samples of the last round that was kept.
  [[nodiscard]] const std::vector<double>& latest() const { return time_.rounds.back(); }
  /// All that were kept so far, of `time` and of `host_time`.
  [[nodiscard]] std::vector<double> samples() const { return time_.samples(); }
  [[nodiscard]] const std::vector<double>& host_samples() const { return host_; }
  /// The samples that make a round of a useful length.
  [[nodiscard]] int round_size() const;
  /// Times rounds until this launch's own noise no longer matters beside that between launches.
  void sample();
  /// Closes the case. Gives its metrics, `time` first, each with this one launch; or none, if no
  /// round was kept.
  std::vector<Result> finish();

 private:
  /// About what such a round takes, without the host's samples.
  [[nodiscard]] double round_seconds() const;
  [[nodiscard]] int host_samples_for(int samples) const;
  [[nodiscard]] Result timing(std::string metric, Launch launch) const;
  [[nodiscard]] Result time(protocol::Closed& closed) const;

  RoundSource& worker_;
  CaseId id_;
  protocol::Opened opened_;
  std::optional<Gpu> gpu_;
  Launch time_;
  Launch wall_;
  std::vector<double> host_;
  std::optional<Conditions> conditions_;
  bool settled_ = true;
};

}  // namespace warpwatch::conductor
