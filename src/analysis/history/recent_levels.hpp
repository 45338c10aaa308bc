#pragma once

#include "analysis/history/ordered_series.hpp"

// A machine that is slow for a week gives a series a new level, just as a commit does. Values that
// were measured on different days cannot always tell which it was. These rules keep a baseline from
// resting on a level that may be the machine's.
namespace warpwatch::history {

/// What is known of the steps in a history besides their values.
class StepEvidence {
 public:
  /// Head has the branch's commits up to `head_position`.
  StepEvidence(const History& history, const store::RunSource& runs, std::size_t head_position);

  enum class Cause {
    commit,   ///< The kernels changed there, or the step has an ack.
    machine,  ///< Most likely, since the kernels are known and stayed as they were.
    unknown,
  };
  Cause cause_of(const store::Series& series, const OrderedSeries& ordered,
                 const stats::Step& step);

  [[nodiscard]] bool head_has(std::size_t position) const { return position <= head_position_; }

 private:
  /// A result with only its kernels.
  const Result& kernels_at(const store::Series& series, std::size_t run);

  const History* history_;
  const store::RunSource* runs_;
  std::size_t head_position_;
  std::multimap<SeriesKey, std::size_t> acks_;  ///< Their positions.
  std::map<std::size_t, std::map<SeriesKey, Result>> kernels_;
};

/// One series, as a baseline is being taken from it.
struct LevelQuestion {
  const History& history;
  const store::Series& series;
  const OrderedSeries& ordered;
  std::span<const stats::Step> steps;
  std::size_t point = 0;  ///< The baseline's.
  double head = 0;
  std::string_view head_commit;  ///< Empty if head has uncommitted changes.
  double tolerance = 0;          ///< Two values agree within this share.
};

struct LevelAnswer {
  std::optional<std::size_t> substitute;  ///< A point at the usual level, for a slow spell's.
  std::string doubt;  ///< If it is not empty, why a regression may be only the machine's.
};

LevelAnswer weigh_recent_levels(const LevelQuestion& question, StepEvidence& evidence);

}  // namespace warpwatch::history
