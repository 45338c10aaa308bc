#pragma once

#include "analysis/history/findings.hpp"
#include "project/ci/data_branch.hpp"
#include "project/ci/job.hpp"

// From a step in the history to one notice for those who made it. A step may be only a slow week of
// the machine, so nobody is told until it has been measured in turns:
//
// 1. `ci post` notes the step on the data branch;
// 2. the next `ci measure` on that machine compares the commits around it, and bisects;
// 3. that job's `ci post` tells the pull request or the commit, and notes the outcome.
//
// rechecks.hpp adds the ranges in which the machine's speed may have hidden a step.
namespace warpwatch::ci {

/// These two bound what a recording job adds to its time. The worst cases come first.
inline constexpr std::size_t kMostStepsInAJob = 2;
inline constexpr std::size_t kMostCasesMeasured = 20;
/// A project that has a long history when it starts with this should get no notices about its past.
inline constexpr std::chrono::days kOldestStep{30};

/// A range of commits in which history suspects that some cases got worse.
struct Step {
  enum class Outcome {
    open,     ///< It has not been measured yet.
    found,    ///< `culprit` did it.
    refuted,  ///< The two ends don't differ.
    unsure,   ///< `finding` says why.
  };

  std::string path;  ///< Its file on the data branch.
  std::string branch;
  std::string machine;
  std::string since;          ///< The commit before the range.
  std::string last;           ///< The commit that ends it.
  std::vector<CaseId> cases;  ///< The worst come first.
  Outcome outcome = Outcome::open;
  std::string culprit;
  std::string finding;         ///< One sentence, as plain text.
  std::vector<CaseId> slower;  ///< The measured cases that the culprit made worse.
  bool recheck = false;        ///< History shows no step in the range, but may hide one.

  /// Whether the culprit accounts for a case. If it does for all that were measured, it is taken to
  /// for the others.
  [[nodiscard]] bool explains(const CaseId& id) const;

  static Step from_json(const Json& json);
  [[nodiscard]] std::string to_json() const;  ///< One line.
  /// Its file's text. A title comes before the JSON, or `import` would take it for results.
  [[nodiscard]] std::string to_file() const;
};

/// The branch's steps, as the data branch has them.
std::vector<Step> read_steps(const DataBranch& data, const std::string& branch);

/// For `ci measure`: bisects the open steps of this machine, and leaves the outcomes in the
/// results.
void bisect_steps(const Record& record, const std::string& machine, const Context& context);

/// For `ci post`: posts a notice for each commit that was found, and notes all outcomes.
void settle_steps(DataBranch& data, const Record& record, const Context& context);

/// Whether the job that left the results bisects, so that an open step will be measured.
bool steps_get_measured(const Options& options);

/// The commits that bisecting has found.
std::set<std::string> culprits_of(const std::vector<Step>& steps);

/// A step, with its range as positions among a history's commits.
struct PlacedStep {
  const Step* step = nullptr;
  std::size_t since = 0;
  std::size_t last = 0;
};

/// Looks up the steps that lie on a history's branch. It refers to both arguments.
class PlacedSteps {
 public:
  PlacedSteps(const history::History& history, const std::vector<Step>& steps);

  /// Those that have the series' case and machine, the oldest first.
  [[nodiscard]] std::span<const PlacedStep> of(const SeriesKey& series) const;
  /// The one that was noted for this change, if there is one.
  [[nodiscard]] const PlacedStep* of(const history::Change& change) const;

 private:
  const history::History* history_;
  std::map<std::pair<std::string, CaseId>, std::vector<PlacedStep>> by_case_;
};

/// For `ci post`: notes a step for the recent regressions that have none, and the rechecks that are
/// due.
void note_steps(DataBranch& data, const history::History& history,
                const history::Findings& findings, const Record& record);

}  // namespace warpwatch::ci

template <>
struct warpwatch::Names<warpwatch::ci::Step::Outcome> {
  static constexpr std::array list{"open", "found", "refuted", "unsure"};
};
