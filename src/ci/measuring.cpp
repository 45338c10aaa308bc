#include "ci/measuring.hpp"

#include "ci/handover.hpp"
#include "profile/regressions.hpp"
#include "revisions/backfill.hpp"
#include "revisions/workshop.hpp"
#include "shards/deal.hpp"

namespace warpwatch::ci {
namespace {

using revisions::Revision;
using revisions::Role;

conductor::Settings settings_for(const Options& options, const std::string& glob) {
  auto settings = options.settings;
  if (!glob.empty()) settings.selection.globs = {glob};
  return settings;
}

conductor::RunCommand::MakeSuites suites_of(const Revision& side) {
  return [&side](conductor::Session& session) { return open_all(session, side.programs); };
}

bool used_a_gpu(const Run& run) {
  return run.machine.gpu || std::ranges::any_of(run.results, [](const Result& result) {
           return !result.kernels.empty();
         });
}

/// Puts profiles into the runs, from which the other half tells which lines added the time.
void explain(duel::Outcome& outcome, const Revision& base, const Revision& head,
             const Options& options) {
  if (options.no_explain || !used_a_gpu(outcome.head)) return;
  const auto& settings = options.settings;
  if (!profile::profile_regressions({"base", outcome.base, targets_of(base.programs, settings)},
                                    {"head", outcome.head, targets_of(head.programs, settings)},
                                    {outcome.head.judging->thresholds}, settings,
                                    options.sampling)) {
    throw os::Interrupted();
  }
}

void add_profiles(conductor::Session& session, const Revision& revision, const Options& options,
                  Run& run) {
  const auto [problems, interrupted] = profile::profile_cases(
      session, targets_of(revision.programs, session.settings), options.sampling, run);
  if (interrupted) throw os::Interrupted();
  for (const auto& problem : problems) run.warnings.push_back({"no-profile", problem});
}

std::vector<Run> runs_for(const Review& review, const Options& options) {
  const revisions::Project project({});
  const revisions::Workshop workshop(project, options.settings.verbose,
                                     fmt::format("pull request {}", review.pull_request));
  const auto head = workshop.build(Role::head, review.head, review.suites);
  auto base = workshop.build(Role::base, review.base, review.suites);
  base.name_after(head.programs);

  duel::Outcome outcome;
  if (const auto settings = shards::deal(options.shard, settings_for(options, review.glob),
                                         suites_of(head), suites_of(base))) {
    auto plan = revisions::plan_of(review.rules);
    plan.by_launches = head.by_launches();
    plan.pairs = options.pairs;
    plan.shards = options.shard.count;
    conductor::Session session(*settings);
    outcome = duel::duel(session, open_all(session, base.programs),
                         open_all(session, head.programs), plan);
    if (outcome.interrupted) throw os::Interrupted();
  }
  explain(outcome, base, head, options);
  revisions::copy_origin(base.origin, outcome.base);
  revisions::copy_origin(head.origin, outcome.head);
  outcome.head.pull_request = review.pull_request;
  // One shard's kernels may well be the same.
  if (options.shard.is_whole() && gpu_sources_differ(project, base, head) &&
      compare::same_machine_code(outcome.base, outcome.head)) {
    outcome.head.warnings.push_back(revisions::same_code_warning());
  }
  return {std::move(outcome.base), std::move(outcome.head)};
}

std::vector<Run> runs_for(const Record& record, const Options& options) {
  const revisions::Workshop workshop(revisions::Project({}), options.settings.verbose);
  const auto revision = workshop.build(Role::head, record.commit);
  conductor::Measured measured;
  if (const auto settings =
          shards::deal(options.shard, settings_for(options, record.glob), suites_of(revision))) {
    conductor::Session session(*settings);
    measured = conductor::measure(session, open_all(session, revision.programs));
    if (measured.interrupted) throw os::Interrupted();
    if (options.profile) add_profiles(session, revision, options, measured.run);
    if (const auto filters = settings->selection.describe(); !filters.empty()) {
      measured.run.tags[revisions::kSelectionTag] = filters;
    }
  }
  revisions::copy_origin(revision.origin, measured.run);
  measured.run.branch = record.branch;
  measured.run.pull_request.reset();
  return {std::move(measured.run)};
}

template <class Work>
std::optional<Error> measure_and_hand_over(const Work& work, const std::string& commit,
                                           const Options& options) {
  try {
    hand_over(options.results, options.shard, runs_for(work, options));
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    hand_over_failure(options.results, options.shard, commit, error.what());
    return Error("{}", error.what());
  }
}

}  // namespace

std::optional<Error> measure_job(const Job& job, const Context& context) {
  if (const auto* record = std::get_if<Record>(&job)) {
    return measure_and_hand_over(*record, record->commit, context.options);
  }
  const auto* review = std::get_if<Review>(&job);
  if (review != nullptr && review->needless.empty()) {
    return measure_and_hand_over(*review, review->head, context.options);
  }
  const auto* idle = std::get_if<Idle>(&job);
  report::Progress().say("nothing to measure: " + (review != nullptr ? review->needless
                                                   : idle != nullptr ? idle->why
                                                                     : std::get<Reply>(job).text));
  return std::nullopt;
}

}  // namespace warpwatch::ci
