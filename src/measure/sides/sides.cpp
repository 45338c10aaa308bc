#include "measure/sides/sides.hpp"

#include <utility>

#include "analysis/compare/traced.hpp"
#include "core/model/warning_kinds.hpp"
#include "measure/profiling/regressions.hpp"
#include "measure/profiling/whole_program.hpp"
#include "measure/shards/assign.hpp"

namespace warpwatch::sides {
namespace {

Outcome outcome_of(bool interrupted) {
  return interrupted ? Outcome::interrupted : Outcome::measured;
}

Outcome measure_alone(Side& side, conductor::Session& session, std::optional<int> launches) {
  auto measured = single::measure(session, side.make_suites(session), launches);
  side.run = std::move(measured.run);
  return outcome_of(measured.interrupted);
}

Outcome measure_missing(Sides& sides, conductor::Settings settings) {
  auto& [base, head, plan] = sides;
  if (base.run && head.run) return Outcome::measured;
  os::catch_interrupts();
  conductor::Session session(std::move(settings));
  if (base.run || head.run) {
    auto& side = base.run ? head : base;
    const auto outcome = measure_alone(side, session, plan.pairs);
    if (outcome == Outcome::interrupted && side.run->results.empty()) throw os::Interrupted();
    return outcome;
  }
  auto runs = paired::measure(session, base.make_suites(session), head.make_suites(session), plan);
  base.run = std::move(runs.base);
  head.run = std::move(runs.head);
  return outcome_of(runs.interrupted);
}

bool used_a_gpu(const Run& run) {
  return run.machine.gpu || std::ranges::any_of(run.results, [](const Result& result) {
           return !result.kernels.empty();
         });
}

/// One mistyped filter among several would leave its cases out unnoticed.
void warn_of_idle_filters(const Selection& selection, const Run& base, Run& head) {
  std::vector<Selection> each;
  each.reserve(selection.globs.size() + selection.params.size());
  for (const auto& glob : selection.globs) each.push_back({.globs = {glob}});
  for (const auto& param : selection.params) each.push_back({.params = {param}});
  // A comparison of traces drops the launch shapes, by which a filter may have chosen.
  if (each.size() < 2 || std::ranges::any_of(head.results, compare::is_traced_sum)) return;
  for (const auto& filter : each) {
    const auto selects = [&](const Result& result) { return filter.selects(result.id); };
    if (std::ranges::none_of(base.results, selects) &&
        std::ranges::none_of(head.results, selects)) {
      head.warnings.push_back({warn::kNoMatch, filter.describe() + " matches no selected case."});
    }
  }
}

profiling::Subject subject_of(Side& side) {
  return {side.label, *side.run, side.targets, side.traced};
}

}  // namespace

compare::Comparison Sides::judge() const {
  auto comparison = compare::compare(*base.run, *head.run, plan.judging());
  comparison.base.label = base.label;
  comparison.head.label = head.label;
  return comparison;
}

Outcome measure(Side& side, const Options& options, std::optional<int> launches) {
  auto outcome = Outcome::idle;
  side.run.emplace();
  if (auto settings = shards::assign_cases(options.shard, options.settings, side.make_suites)) {
    conductor::Session session(*settings);
    outcome = measure_alone(side, session, launches);
    if (options.sampling && outcome == Outcome::measured) {
      const auto [problems, interrupted] =
          profiling::profile_cases(session, side.targets, *options.sampling, *side.run);
      for (const auto& problem : problems)
        side.run->warnings.push_back({warn::kNoProfile, problem});
      outcome = outcome_of(interrupted);
    }
  }
  if (side.annotate) side.annotate(*side.run, *side.run);
  return outcome;
}

Outcome measure(Sides& sides, const Options& options) {
  auto& [base, head, plan] = sides;
  plan.shards = options.shard.count;
  auto outcome = Outcome::idle;
  if (const auto settings = shards::assign_cases(options.shard, options.settings, head.make_suites,
                                                 base.make_suites)) {
    outcome = measure_missing(sides, *settings);
  } else {
    base.run = head.run = Run{.pairing = random_id()};
  }
  profiling::align_traces(*base.run, *head.run);
  if (options.sampling && outcome == Outcome::measured &&
      (!options.sampling_is_default || used_a_gpu(*head.run))) {
    outcome = outcome_of(!profiling::profile_regressions(
        subject_of(base), subject_of(head), plan.judging(), options.settings, *options.sampling));
  }
  // Head comes first, since a stored base is chosen by head's commit and arguments.
  if (head.annotate) head.annotate(*head.run, *base.run);
  if (base.annotate) base.annotate(*base.run, *head.run);
  profiling::align_traces(*base.run, *head.run);  // A stored side has its results only now.
  if (options.shard.is_whole() && outcome == Outcome::measured) {
    warn_of_idle_filters(options.settings.selection, *base.run, *head.run);
  }
  return outcome;
}

}  // namespace warpwatch::sides
