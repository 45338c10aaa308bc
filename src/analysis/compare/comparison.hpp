#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/explanation.hpp"
#include "analysis/hotspots/profile_diff.hpp"
#include "core/model/error.hpp"
#include "core/model/run.hpp"

// Compares two runs, with no measuring and no I/O. `matching` finds each result's counterpart,
// `evidence` estimates their difference, `verdict` judges it, and `coverage` says what could not be
// judged. `headline` and `report` put that into words. docs/statistics.md gives the method.
namespace warpwatch {

/// Reports list the rows in this order.
enum class Verdict {
  regressed,
  failed,
  improved,
  inconclusive,
  added,
  removed,
  skipped,
  unchanged
};
template <>
struct Names<Verdict> {
  static constexpr std::array list{"regressed", "failed",  "improved", "inconclusive",
                                   "added",     "removed", "skipped",  "unchanged"};
};

inline bool is_change(Verdict verdict) {
  return verdict == Verdict::regressed || verdict == Verdict::improved;
}

/// The kind of data that a verdict rests on.
enum class Basis {
  none,       ///< The row was not judged.
  paired,     ///< Launches that were measured in turns.
  unpaired,   ///< Each side's launches, and an allowance for drift.
  history,    ///< The case's own noise from run to run.
  threshold,  ///< Nothing is known about noise, so the threshold alone decides.
  exact,      ///< Counts, which have no noise.
  work,       ///< The sides ask the same of the GPU, and their times agree.
};
template <>
struct Names<Basis> {
  static constexpr std::array list{"none",      "paired", "unpaired", "history",
                                   "threshold", "exact",  "work"};
};

/// How the work of a case's two sides compares (see Work).
enum class Likeness {
  unknown,  ///< A side doesn't say, or it varies from launch to launch.
  same,     ///< In every pair.
  // The first part that differs, in one way in every pair.
  other_kernels,
  other_arguments,
  other_inputs,
};

/// The reason why a row could hide a slowdown, and so makes its comparison incomplete.
enum class Gap {
  none,
  no_gpu,
  other_hardware,
  budget,  ///< The time ran out before the case had enough pairs for a verdict.
  interrupted,
  failed,           ///< The case fails in head, and did not pass in base.
  skipped_in_head,  ///< The case runs in base.
  program_gone,     ///< Head has no case of this suite.
  other_unit,       ///< The sides disagree on the unit or on the better direction.
  other_method,     ///< The sides have different timers, cache modes, clocks or revisions.
  set_time,         ///< Head may do more work, in a program whose totals mean nothing.
  unsure_baseline,  ///< Head is worse than a stored base, on a machine that may have changed speed.
};
template <>
struct Names<Gap> {
  static constexpr std::array list{
      "none",        "no-gpu",       "other-hardware",  "budget",
      "interrupted", "failed",       "skipped-in-head", "program-gone",
      "other-unit",  "other-method", "set-time",        "unsure-baseline"};
};

}  // namespace warpwatch

namespace warpwatch::compare {

/// The chance of any false `regressed` or `improved` in a suite, and of a case's interval missing.
inline constexpr double kAlpha = 0.05;
/// The default threshold where nothing is known about noise.
inline constexpr double kBlindThreshold = 0.10;
/// The same for a time on the host.
inline constexpr double kBlindHostThreshold = 0.25;
/// Fewer processes than this cannot show that the launches within one are as good as theirs.
inline constexpr int kFewestProcesses = 3;
/// The standard deviation that is allowed for drift between runs that were not measured in turns.
inline constexpr double kDrift = 0.01;

struct Options {
  Thresholds thresholds;
  /// The runs are one of this many equal parts of a suite, which share its error rate.
  int shards = 1;
  bool across_hardware = false;  ///< The user means to compare different GPUs or processors.
  /// How many tests share the error rate, if the runs hold only some of their cases.
  std::optional<std::size_t> family;
};

/// One metric of one case.
struct Row {
  CaseId id;  ///< Head's, if head has the case.
  std::string metric;
  std::string unit;
  TimerName timer;  ///< Head's, as is the cache mode.
  CacheName cache;
  Verdict verdict = Verdict::skipped;
  Basis basis = Basis::none;
  std::optional<double> base;
  std::optional<double> head;
  std::optional<double> change;      ///< head / base - 1; absent if base is 0.
  std::optional<Interval> interval;  ///< For `change`, at 95% for this case alone.
  std::optional<double> detectable;  ///< The true change that is told from none 9 times in 10.
  double threshold = 0;
  int launches = 0;         ///< Pairs, or the fewer of the two sides' launches.
  int processes = 0;        ///< How many processes of a side made them.
  bool by_process = false;  ///< Processes differ by more than the launches within one.
  Likeness work = Likeness::unknown;
  bool broke = false;       ///< The case passes in base and fails in head.
  bool is_new = false;      ///< Base lacks it.
  bool undirected = false;  ///< It has two values, but no direction is known to be better.
  bool suspect = false;     ///< The row is inconclusive, but its own data point to a change.
  bool quiet = false;       ///< It adds nothing to the row of its case's `time`, so tables omit it.
  Gap gap = Gap::none;
  std::string note;          ///< The reason for the verdict, where the numbers don't give it.
  std::string acknowledged;  ///< The reason given for accepting the regression or the gap.
  std::vector<Warning> warnings;
  Explanation why;                               ///< Only if the row regressed or improved.
  std::optional<hotspots::ProfileDiff> profile;  ///< Likewise, if both sides have a profile.

  /// Whether the code is to blame. Across a gap, other hardware or another timer may be.
  [[nodiscard]] bool is_regression() const;
  /// Whether the row has a gap that a change can make on purpose, which an ack may then accept.
  [[nodiscard]] bool has_acceptable_gap() const;
  /// Whether the row fails its comparison until an ack accepts it.
  [[nodiscard]] bool awaits_ack() const;
};

/// Where one side's results came from.
struct Origin {
  std::string label;  ///< As the user named it. `compare` leaves it for the caller to set.
  std::string commit;
  bool dirty = false;
  std::string machine;
};

struct Comparison {
  Origin base;
  Origin head;
  std::vector<Warning> warnings;  ///< Doubts about the whole, with both runs' own; shown first.
  std::vector<Row> rows;          ///< In head's order, and then what was removed.

  /// The rows that are not quiet.
  [[nodiscard]] std::vector<const Row*> shown() const;
  /// Among those.
  [[nodiscard]] std::size_t count(Verdict verdict) const;
  [[nodiscard]] bool has_open_regression() const;
  [[nodiscard]] bool awaits_ack() const;
  /// The exit status of every command that compares. It is `ok` only if nothing regressed and
  /// everything that was asked for was judged.
  [[nodiscard]] Exit exit() const;
};

/// Gives one row for each of `match_results`, in its order. Throws only if the runs have no case in
/// common: a pair of results that cannot be compared is a failed row.
Comparison compare(const Run& base, const Run& head, const Options& options = {});

}  // namespace warpwatch::compare
