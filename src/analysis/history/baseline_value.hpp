#pragma once

#include "analysis/history/recent_levels.hpp"

namespace warpwatch::history {

/// The stored run that stands for one series in a baseline.
struct BaselineValue {
  SeriesPoint point;  ///< The last up to the baseline's commit.
  SeriesPoint used;   ///< The same, or a neighbour if that one had a bad night or week.
  double value = 0;
  std::optional<Noise> noise;
  Procedure procedure;
  std::string doubt;  ///< Why a regression against it may be only the machine's, if it may.
};

/// Chooses it for the commit at `position`; nothing if the series has no value up to there.
/// `counterpart` is the result in `other` that it will be compared with, or null.
///
/// One run that is much worse than those around it is a bad night, or else a regression that has
/// not been confirmed yet. If the counterpart has that level too, it is taken to be real. Otherwise
/// it could hide the counterpart's own slowdown, so a typical neighbour takes its place. For
/// several such runs in a row, see recent_levels.hpp.
std::optional<BaselineValue> baseline_value(const History& history, const store::Series& series,
                                            std::size_t position, const Run& other,
                                            const Result* counterpart, StepEvidence& evidence);

}  // namespace warpwatch::history
