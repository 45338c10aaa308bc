#include "project/ci/rechecks.hpp"

#include <algorithm>
#include <cmath>

namespace warpwatch::ci {
namespace {

using history::Change;
using Outcome = Step::Outcome;

/// A level that has lasted this long is taken for the machine's own.
constexpr std::chrono::days kLongestSpell{90};
/// The next look comes once the time since the step has grown by this share. So a machine that
/// stays slow costs few of them, and a notice is late by at most that share.
constexpr double kWaitingShare = 0.25;

/// The commits after `since`, up to `last`, on one machine.
struct Range {
  std::string machine;
  std::size_t since = 0;
  std::size_t last = 0;

  auto operator<=>(const Range&) const = default;
};

/// A case that a commit in a range may have made worse unseen.
struct Doubt {
  double excess = 0;  ///< How much worse it still is, as a logarithm.
  CaseId id;
  bool due = false;
};

/// As a logarithm, which is positive if it got worse.
double worsening(const Change& change) {
  const double ratio = change.after / change.before;
  const double size = std::isfinite(ratio) && ratio > 0 ? std::abs(std::log(ratio)) : 1;
  return change.verdict == Verdict::regressed ? size : -size;
}

class DoubtFinder {
 public:
  DoubtFinder(const history::History& history, const std::vector<Step>& steps)
      : history_(&history), steps_(history, steps) {
    for (const auto& ack : history.stored.acks) acks_.emplace(ack.series, &ack);
    for (std::size_t run = 0; run < history.stored.runs.size(); ++run) {
      auto& newest = newest_[history.header(run).machine.name];
      newest = std::max(newest, history.commit_order.position_of[run].value_or(0));
    }
  }

  /// `changes` are the series' own, the oldest first.
  void look_at(const store::Series& series, std::span<const Change* const> changes, double least) {
    const auto spell = spell_of(series, changes, least);
    const auto& key = series.key;
    if (!spell || runs_after(series, newest_.at(key.machine) - 1) == 0) return;
    const auto known = known_slowdowns(series, changes);
    const auto start = spell->first->since;

    const Range after{key.machine, std::max(start, *known.rbegin()), newest_.at(key.machine)};
    auto measured = spell->latest->last;
    bool before_is_measured = false;
    for (const auto& placed : steps_.of(key)) {
      if (!placed.step->recheck) continue;
      measured = std::max(measured, placed.last);
      before_is_measured |= placed.last == start;
    }
    const auto waited = runs_after(series, measured);
    const bool due =
        waited > 0 && waited >= kWaitingShare * runs_after(series, spell->latest->since);
    doubts[after].push_back({spell->excess, key.id, due});

    const auto earliest = std::max(first_within(kOldestStep, start), first_position(series));
    const Range before{key.machine, std::max(earliest, *std::prev(known.upper_bound(start))),
                       start};
    // If it had got better by as much, the step was only the end of a fast spell.
    double excess = spell->excess;
    for (const auto* change : changes) {
      if (change->position > before.since && change->position <= start) {
        excess += std::min(worsening(*change), 0.0);
      }
    }
    if (excess > least) doubts[before].push_back({excess, key.id, !before_is_measured});
  }

  std::map<Range, std::vector<Doubt>> doubts;

 private:
  /// The steps up for which measuring found no commit, and what is left of them.
  struct Spell {
    const PlacedStep* first = nullptr;
    const PlacedStep* latest = nullptr;
    double excess = 0;
  };

  /// The step that was measured across the change, if that left the change unexplained.
  [[nodiscard]] const PlacedStep* unexplained_by(const Change& change, const CaseId& id) const {
    const auto* placed = steps_.of(change);
    if (placed == nullptr || change.verdict != Verdict::regressed || !change.acknowledged.empty()) {
      return nullptr;
    }
    const auto& step = *placed->step;
    const bool measured = step.outcome == Outcome::refuted || step.outcome == Outcome::found;
    return measured && !step.explains(id) ? placed : nullptr;
  }

  [[nodiscard]] std::optional<Spell> spell_of(const store::Series& series,
                                              std::span<const Change* const> changes,
                                              double least) const {
    const auto oldest = first_within(kLongestSpell, newest_.at(series.key.machine));
    std::optional<Spell> spell;
    for (const auto* change : changes) {
      if (change->position < oldest) continue;
      if (const auto* step = unexplained_by(*change, series.key.id)) {
        if (!spell) spell = Spell{step};
        spell->latest = step;
      } else if (!spell || change->verdict != Verdict::improved) {
        continue;
      }
      if (spell->excess += worsening(*change); spell->excess <= least) spell.reset();
    }
    return spell;
  }

  /// The positions of the slowdowns that are accepted, found or in other hands, and 0. A range that
  /// had one of them in it would lead to that commit again.
  [[nodiscard]] std::set<std::size_t> known_slowdowns(
      const store::Series& series, std::span<const Change* const> changes) const {
    std::set<std::size_t> known{0};
    const auto add = [&](const std::string& commit) {
      known.insert(history_->commit_order.find(commit).value_or(0));
    };
    for (const auto& key : series.keys()) {
      const auto [first, end] = acks_.equal_range(key);
      for (auto ack = first; ack != end; ++ack) add(ack->second->commit);
    }
    for (const auto& placed : steps_.of(series.key)) {
      if (placed.step->explains(series.key.id)) add(placed.step->culprit);
    }
    for (const auto* change : changes) {
      if (change->verdict == Verdict::regressed &&
          unexplained_by(*change, series.key.id) == nullptr) {
        known.insert(change->latest);
      }
    }
    return known;
  }

  /// The first of the commits that lead up to `position` and are at most `time` older than it.
  [[nodiscard]] std::size_t first_within(std::chrono::days time, std::size_t position) const {
    const auto& commits = history_->commit_order.commits;
    const auto date = commits[position].date;
    while (position > 0 && date && commits[position - 1].date >= *date - time) --position;
    return position;
  }

  [[nodiscard]] std::size_t first_position(const store::Series& series) const {
    std::size_t first = SIZE_MAX;
    for (const auto& point : series.points) {
      first = std::min(first, history_->commit_order.position_of[point.run].value_or(first));
    }
    return first;
  }

  [[nodiscard]] double runs_after(const store::Series& series, std::size_t position) const {
    return static_cast<double>(std::ranges::count_if(series.points, [&](const store::Point& point) {
      return history_->commit_order.position_of[point.run] > position;
    }));
  }

  const history::History* history_;
  PlacedSteps steps_;
  std::multimap<SeriesKey, const Ack*> acks_;
  std::map<std::string, std::size_t> newest_;  ///< The last measured position, by machine.
};

/// The worst cases, if it is time to measure them.
std::vector<CaseId> cases_due(std::vector<Doubt> doubts) {
  std::ranges::stable_sort(doubts, std::greater{}, &Doubt::excess);
  std::vector<CaseId> cases;
  for (const auto& doubt : doubts) {
    if (cases.size() > kMostCasesMeasured) break;
    if (std::ranges::count(cases, doubt.id) == 0) cases.push_back(doubt.id);
  }
  // Among many, noise makes other cases the worst each night, so those that were measured stand for
  // them all.
  const bool due = cases.size() > kMostCasesMeasured ? std::ranges::all_of(doubts, &Doubt::due)
                                                     : std::ranges::any_of(doubts, &Doubt::due);
  cases.resize(due ? std::min(cases.size(), kMostCasesMeasured) : 0);
  return cases;
}

}  // namespace

std::vector<Step> rechecks_due(const history::History& history, const history::Findings& findings,
                               const std::vector<Step>& steps, const Thresholds& thresholds) {
  std::map<std::size_t, std::vector<const Change*>> changes;
  for (const auto& finding : findings.findings) {
    for (const auto& change : finding.changes) changes[change.series].push_back(&change);
  }
  DoubtFinder finder(history, steps);
  for (const auto& [index, own] : changes) {
    const auto& series = history.stored.series[index];
    // Measuring in turns calls no smaller change a regression.
    finder.look_at(series, own, thresholds.of(series.key.id).value_or(kDefaultThreshold));
  }

  std::map<std::string, std::size_t> waiting;
  for (const auto& step : steps) {
    if (step.recheck && step.outcome == Outcome::open) waiting[step.machine] = kMostStepsInAJob;
  }
  const auto& commits = history.commit_order.commits;
  std::vector<Step> due;
  for (auto& [range, doubts] : finder.doubts) {
    if (range.since >= range.last || !commits[range.since].in_git || !commits[range.last].in_git) {
      continue;
    }
    auto cases = cases_due(std::move(doubts));
    if (cases.empty() || waiting[range.machine]++ >= kMostStepsInAJob) continue;
    due.push_back({.machine = range.machine,
                   .since = commits[range.since].commit,
                   .last = commits[range.last].commit,
                   .cases = std::move(cases),
                   .recheck = true});
  }
  return due;
}

}  // namespace warpwatch::ci
