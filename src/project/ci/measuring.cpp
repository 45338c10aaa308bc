#include "project/ci/measuring.hpp"

#include "core/text/log.hpp"
#include "core/text/steps.hpp"
#include "project/ci/artifacts.hpp"
#include "project/ci/machine_code.hpp"
#include "project/ci/steps.hpp"
#include "project/revisions/revision_sides.hpp"

namespace warpwatch::ci {
namespace {

using revisions::Role;

/// The commit that a job with something to measure is about.
const std::string& commit_of(const Job& job) {
  const auto* record = std::get_if<Record>(&job);
  return record != nullptr ? record->commit : std::get<Review>(job).head;
}

std::string cache_owner(const Review& review) {
  return fmt::format("pull request {}", review.pull_request);
}

sides::Options options_for(const Options& options, const std::string& glob, bool profile) {
  sides::Options how{options.settings, options.shard};
  if (!glob.empty()) how.settings.selection.globs = {glob};
  if (profile) how.sampling = options.sampling;
  how.sampling_is_default = true;
  return how;
}

std::vector<Run> runs_for(const Review& review, const Options& options) {
  const revisions::Project project({.purpose = options.purpose()});
  revisions::BuildCache build_cache(project, options.settings.verbose, cache_owner(review));
  build_cache.take_builds_from(options.builds);
  const auto how = options_for(options, review.glob, !options.no_explain);
  const auto head = build_cache.build(Role::head, review.head, review.suites);
  const auto base = build_cache.build(Role::base, review.base, review.suites);
  if (options.machine_code) {
    save_machine_code(base, head, options);
    return {base.origin, head.origin};
  }
  auto sides = sides_of(project, review.rules, base, head, how);
  sides.plan.pairs = options.pairs;
  if (sides::measure(sides, how) == sides::Outcome::interrupted) throw os::Interrupted();
  sides.head.run->pull_request = review.pull_request;
  if (const auto& gpu = sides.head.run->machine.gpu; gpu && options.shard.index == 1) {
    save_other_architectures(base, head, *gpu, options);
  }
  std::vector<Run> runs;  // A list in braces would copy them.
  for (auto* side : {&sides.base, &sides.head}) runs.push_back(*std::move(side->run));
  return runs;
}

std::vector<Run> runs_for(const Record& record, const Options& options) {
  revisions::BuildCache build_cache(revisions::Project({}), options.settings.verbose);
  build_cache.take_builds_from(options.builds);
  const auto how = options_for(options, record.glob, options.profile);
  auto side = side_of(build_cache.build(Role::head, record.commit), how.settings);
  if (sides::measure(side, how) == sides::Outcome::interrupted) throw os::Interrupted();
  side.run->branch = record.branch;
  side.run->pull_request.reset();
  return {*std::move(side.run)};
}

void build_into_folder(const Job& job, const Options& options) {
  const auto* review = std::get_if<Review>(&job);
  const revisions::BuildCache build_cache(revisions::Project({.purpose = options.purpose()}),
                                          options.settings.verbose,
                                          review != nullptr ? cache_owner(*review) : "");
  const auto build = [&](Role role, const std::string& commit) {
    std::ignore = build_cache.build(
        role, commit, review != nullptr ? review->suites : std::vector<std::string>());
    build_cache.pack(role, commit, options.builds);
  };
  build(Role::head, commit_of(job));
  if (review != nullptr) build(Role::base, review->base);
}

void measure_into_results(const Job& job, const Context& context) {
  const auto& options = context.options;
  const auto* record = std::get_if<Record>(&job);
  auto runs =
      record != nullptr ? runs_for(*record, options) : runs_for(std::get<Review>(job), options);
  const auto machine = runs[0].machine.name;
  write_artifact(options.results, options.shard, std::move(runs));
  // Bisecting builds, which a job that is given its builds may have no compiler for.
  if (record == nullptr || options.no_bisect || !options.builds.empty() ||
      options.shard.index != 1 || !context.clone.has_origin()) {
    return;
  }
  take_all({[&] { bisect_steps(*record, machine, context); }});
}

/// Does the work if the job has any, and leaves a failure in the results for `ci post` to report.
std::optional<Error> attempt(const Job& job, const Options& options,
                             const std::function<void()>& work) {
  if (!needs_measuring(job)) {
    const auto* review = std::get_if<Review>(&job);
    const auto* idle = std::get_if<Idle>(&job);
    log::say("nothing to measure: " + (review != nullptr ? review->skip_reason
                                       : idle != nullptr ? idle->why
                                                         : std::get<Reply>(job).text));
    return std::nullopt;
  }
  try {
    work();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    write_failure_artifact(options.results, options.shard, commit_of(job), error.what());
    return Error("{}", error.what());
  }
}

}  // namespace

bool needs_measuring(const Job& job) {
  const auto* review = std::get_if<Review>(&job);
  return review != nullptr ? review->skip_reason.empty() : std::holds_alternative<Record>(job);
}

std::optional<Error> build_job(const Job& job, const Context& context) {
  return attempt(job, context.options, [&] { build_into_folder(job, context.options); });
}

std::optional<Error> measure_job(const Job& job, const Context& context) {
  return attempt(job, context.options, [&] { measure_into_results(job, context); });
}

}  // namespace warpwatch::ci
