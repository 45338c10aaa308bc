#include "analysis/history/recent_levels.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/compare/explanation.hpp"
#include "core/model/units.hpp"
#include "core/stats/signal.hpp"

namespace warpwatch::history {
namespace {

using Cause = StepEvidence::Cause;

/// A level that lasts longer is believed. Where runs have no dates, each counts as a day.
constexpr std::chrono::days kLongestSpell{14};
/// A substitute is one of this many points before the step.
constexpr std::size_t kSubstitutesSearched = 8;

/// A level that may be the machine's.
struct Spell {
  const stats::Step* start = nullptr;
  const stats::Step* end = nullptr;  ///< Null if it still lasts.
  Cause cause = Cause::unknown;
};

class Levels {
 public:
  Levels(const LevelQuestion& question, StepEvidence& evidence)
      : asked_(&question), ordered_(&question.ordered), evidence_(&evidence) {
    for (const auto& step : question.steps) {
      if (has_procedure(step.at) && !agree(step.before, step.after)) steps_.push_back(&step);
    }
  }

  /// For a baseline that lies in a spell.
  [[nodiscard]] LevelAnswer of_own_level() const {
    const auto next = std::ranges::upper_bound(steps_, asked_->point, {}, &stats::Step::at);
    if (next == steps_.begin()) return {};
    const auto spell = spell_from(next - steps_.begin() - 1);
    if (!spell) return {};
    const double usual = spell->start->before;
    const double level = spell->start->after;
    const double head = asked_->head;
    const bool came_back = spell->end != nullptr && agree(usual, spell->end->after);
    if (!is_worse(level, usual)) {
      return came_back && !is_worse(head, usual) ? LevelAnswer{{}, doubt(usual, level)}
                                                 : LevelAnswer{};
    }
    // While it lasts, head meets the same machine, or has the same commit in it.
    if ((!came_back || holds_head(*spell)) && !is_worse(level, head)) return {};
    const bool sure = spell->cause == Cause::machine || (came_back && !agree(level, head));
    return {point_near(usual, spell->start->at), sure ? "" : doubt(usual, level)};
  }

  /// For a spell that began after the baseline, and that head may have been measured in.
  [[nodiscard]] LevelAnswer of_latest_level() const {
    if (steps_.empty() || steps_.back()->at <= asked_->point) return {};
    const auto& step = *steps_.back();
    const double base = ordered_->values[asked_->point];
    if (!agree(step.before, base) || !is_worse(step.after, base) ||
        !agree(step.after, asked_->head)) {
      return {};
    }
    const auto spell = spell_from(steps_.size() - 1);
    const bool is_heads = evidence_->head_has(ordered_->points[step.at].position);
    if (!spell || (is_heads && spell->cause != Cause::machine)) return {};
    return {{}, doubt(step.before, step.after)};
  }

 private:
  [[nodiscard]] bool agree(double a, double b) const {
    return !stats::differ(a, b, asked_->tolerance);
  }
  [[nodiscard]] bool is_worse(double value, double than) const {
    return !agree(than, value) && (value - than) * ordered_->worse > 0;
  }
  [[nodiscard]] bool has_procedure(std::size_t point) const {
    return ordered_->points[point].procedure == ordered_->points[asked_->point].procedure;
  }

  /// The level that begins at this step, unless it is long or a commit is known to have made it.
  [[nodiscard]] std::optional<Spell> spell_from(std::size_t index) const {
    Spell spell{steps_[index], index + 1 < steps_.size() ? steps_[index + 1] : nullptr};
    const auto last = (spell.end != nullptr ? spell.end->at : ordered_->points.size()) - 1;
    if (time_between(spell.start->at, last) >= kLongestSpell) return std::nullopt;
    spell.cause = evidence_->cause_of(asked_->series, *ordered_, *spell.start);
    return spell.cause == Cause::commit ? std::nullopt : std::optional(spell);
  }

  [[nodiscard]] Date::duration time_between(std::size_t first, std::size_t last) const {
    const auto& from = asked_->history.header(ordered_->points[first].run);
    const auto& to = asked_->history.header(ordered_->points[last].run);
    std::optional<Date::duration> time;
    for (const auto member : {&Run::date, &Run::measured}) {
      if (from.*member && to.*member) time = std::max(time, {*(to.*member) - *(from.*member)});
    }
    return time.value_or(std::chrono::days(last - first));
  }

  /// Whether head's own commit was measured in it.
  [[nodiscard]] bool holds_head(const Spell& spell) const {
    const auto points =
        std::span(ordered_->points).subspan(spell.start->at, spell.end->at - spell.start->at);
    return std::ranges::any_of(points, [&](const SeriesPoint& point) {
      const auto& commit = asked_->history.commit_order.commits[point.position].commit;
      return same_commit(commit, asked_->head_commit);
    });
  }

  /// Of the last points before `end`, the one that is nearest to the level.
  [[nodiscard]] std::size_t point_near(double level, std::size_t end) const {
    const auto distance = [&](std::size_t i) { return std::abs(ordered_->values[i] - level); };
    auto best = ordered_->previous(end);
    for (auto i = end - std::min(end, kSubstitutesSearched); i < end; ++i) {
      if (has_procedure(i) && distance(i) < distance(best)) best = i;
    }
    return best;
  }

  [[nodiscard]] std::string doubt(double usual, double level) const {
    const auto& unit = asked_->series.key.unit;
    return fmt::format("its history went from {} to {} for some days, perhaps with the machine",
                       format_value(usual, unit), format_value(level, unit));
  }

  const LevelQuestion* asked_;
  const OrderedSeries* ordered_;
  StepEvidence* evidence_;
  std::vector<const stats::Step*> steps_;  ///< Those that stand out, of the baseline's procedure.
};

}  // namespace

StepEvidence::StepEvidence(const History& history, const store::RunSource& runs,
                           std::size_t head_position)
    : history_(&history), runs_(&runs), head_position_(head_position) {
  for (const auto& ack : history.stored.acks) {
    if (const auto position = history.commit_order.find(ack.commit)) {
      acks_.emplace(ack.series, *position);
    }
  }
}

const Result& StepEvidence::kernels_at(const store::Series& series, std::size_t run) {
  const auto [results, fresh] = kernels_.try_emplace(run);
  if (fresh) {
    for (auto& result : runs_->detailed(history_->stored.runs[run])) {
      results->second[series_of(history_->header(run).machine, result)].kernels =
          std::move(result.kernels);
    }
  }
  return results->second[series.key];
}

Cause StepEvidence::cause_of(const store::Series& series, const OrderedSeries& ordered,
                             const stats::Step& step) {
  const auto& before = ordered.points[ordered.previous(step.at)];
  const auto& after = ordered.points[step.at];
  for (const auto& key : series.keys()) {
    const auto [first, end] = acks_.equal_range(key);
    if (std::any_of(first, end, [&](const auto& ack) {
          return before.position < ack.second && ack.second <= after.position;
        })) {
      return Cause::commit;
    }
  }
  const Run older{.results = {kernels_at(series, before.run)}};
  const Run newer{.results = {kernels_at(series, after.run)}};
  if (!compare::changed_kernels(older.results[0], newer.results[0]).kernels.empty()) {
    return Cause::commit;
  }
  return compare::same_machine_code(older, newer) ? Cause::machine : Cause::unknown;
}

LevelAnswer weigh_recent_levels(const LevelQuestion& question, StepEvidence& evidence) {
  const Levels levels(question, evidence);
  auto answer = levels.of_own_level();
  return answer.substitute || !answer.doubt.empty() ? answer : levels.of_latest_level();
}

}  // namespace warpwatch::history
