#include "project/revisions/bisect.hpp"

#include <cmath>

#include "analysis/compare/coverage.hpp"
#include "analysis/compare/headline.hpp"
#include "core/model/strings.hpp"
#include "core/text/log.hpp"
#include "project/revisions/revision_sides.hpp"

namespace warpwatch::revisions {
namespace {

/// A step only has to tell two known levels apart, and the last comparison checks the answer.
constexpr int kMostPairsInAStep = 12;
/// How much wider the interval of two pairs is than that of four.
constexpr double kWideningByTwoPairs = 6;

/// The difference is a share of base, unless base is 0.
double difference(const compare::Row& row) {
  return row.change.value_or(row.head.value_or(0) - row.base.value_or(0));
}

/// Picks the worst regression; or else a case that broke; or else the largest improvement.
std::optional<compare::Row> case_to_follow(const compare::Comparison& comparison) {
  std::optional<compare::Row> best;
  const auto rank = [](const compare::Row& row) {
    return std::pair(row.verdict, -std::abs(difference(row)));
  };
  for (const auto& row : comparison.rows) {
    const bool changed = is_change(row.verdict) || row.broke;
    if (changed && row.gap != Gap::other_method && (!best || rank(row) < rank(*best))) best = row;
  }
  return best;
}

/// Of `plan` it takes the thresholds and the numbers of pairs; the suites say how they take turns.
compare::Comparison compare_revisions(const Project& project, const Revision& base,
                                      const Revision& head, const conductor::Settings& settings,
                                      const paired::Plan& plan) {
  const sides::Options options{settings};
  auto sides = sides_of(project, project.config(), base, head, options);
  sides.plan.thresholds = plan.thresholds;
  sides.plan.pairs = plan.pairs;
  sides.plan.most_pairs = plan.most_pairs;
  sides.plan.most_suspect_pairs = plan.most_suspect_pairs;
  if (sides::measure(sides, options) == sides::Outcome::interrupted) throw os::Interrupted();
  return sides.judge();
}

/// Measures one case of one program, and nothing else, at any commit.
class Probe {
 public:
  Probe(const BuildCache& build_cache, const Revision& bad, compare::Row sought,
        conductor::Settings settings)
      : build_cache_(build_cache), sought_(std::move(sought)), settings_(std::move(settings)) {
    std::ranges::copy_if(bad.programs, std::back_inserter(owners_),
                         [&](const Built& built) { return built.program.gives(sought_.id); });
    settings_.selection = {{to_string(sought_.id)}};
  }

  [[nodiscard]] Revision narrowed(Revision revision) const {
    revision.name_after(owners_);
    std::erase_if(revision.programs, [&](const Built& built) {
      return built.program.suite != owners_.at(0).program.suite;
    });
    return revision;
  }

  [[nodiscard]] Revision build(Role role, const git::Commit& commit) const {
    return narrowed(build_cache_.build(role, commit.hash, {owners_.at(0).suite.name}));
  }

  /// Throws if the case has no value on a side, unless that is the change that is sought.
  [[nodiscard]] compare::Row compare(const Revision& base, const Revision& head,
                                     const paired::Plan& plan) const {
    for (const auto& row :
         compare_revisions(build_cache_.project(), base, head, settings_, plan).rows) {
      if (row.id != sought_.id || (row.metric != sought_.metric && row.head)) continue;
      if (row.gap == Gap::other_method) throw Error("it has another timer or cache mode");
      if ((row.base && row.head) || (row.broke && sought_.broke)) return row;
      throw Error("{} is {}: {}", to_string(row.id), name_of(row.verdict), row.note);
    }
    throw Error("it has no {} of {}", sought_.metric, to_string(sought_.id));
  }

  /// Gives the change that lies half way between the two levels.
  [[nodiscard]] double half_way() const { return std::abs(difference(sought_)) / 2; }

  [[nodiscard]] Bisection::Step step(const Revision& good, const git::Commit& commit) const {
    try {
      paired::Plan plan{.most_pairs = kMostPairsInAStep, .most_suspect_pairs = kMostPairsInAStep};
      if (!sought_.broke) plan.thresholds.general = half_way();
      const auto head = build(Role::head, commit);
      const auto quick = quick_step(good, head, plan);
      const auto row = quick ? *quick : compare(good, head, plan);
      const bool after = sought_.broke ? row.broke : difference(row) / difference(sought_) > 0.5;
      return {commit, after ? Level::after : Level::before, row.change};
    } catch (const Error& error) {
      return {commit, Level::untestable, std::nullopt, error.what()};
    }
  }

 private:
  /// Two pairs can tell levels that are far apart beside the noise. Gives nothing if they don't.
  [[nodiscard]] std::optional<compare::Row> quick_step(const Revision& good, const Revision& head,
                                                       paired::Plan plan) const {
    const auto& ends = sought_.interval;
    if (!ends || !sought_.change || kWideningByTwoPairs * ends->half_width() > half_way()) {
      return std::nullopt;
    }
    plan.pairs = 2;
    const auto row = compare(good, head, plan);
    const double middle = *sought_.change / 2;
    const bool tells = row.interval && (row.interval->high < middle || row.interval->low > middle);
    return tells ? std::optional(row) : std::nullopt;
  }

  const BuildCache& build_cache_;
  compare::Row sought_;
  conductor::Settings settings_;
  std::vector<Built> owners_;
};

void say_step(const Bisection::Step& step) {
  log::say(fmt::format("{} is {}{}", short_hash(step.commit.hash), name_of(step.level),
                       step.level == Level::untestable
                           ? ": " + step.reason.substr(0, step.reason.find('\n'))
                           : " the change"));
}

}  // namespace

Exit Bisection::exit() const {
  const bool answered = outcome == BisectResult::found || outcome == BisectResult::no_change;
  return answered && ends_are_complete() ? Exit::ok : Exit::some_failed;
}

bool Bisection::ends_are_complete() const { return compare::shortfalls(ends).empty(); }

compare::Comparison compare_commits(const Project& project, const std::string& base,
                                    const std::string& head, const conductor::Settings& settings,
                                    const paired::Plan& plan) {
  const auto& repository = project.repository();
  const BuildCache build_cache(project, settings.verbose);
  const auto older = build_cache.build(Role::base, repository.commit(base).hash);
  const auto newer = build_cache.build(Role::head, repository.commit(head).hash);
  return compare_revisions(project, older, newer, settings, plan);
}

Bisection bisect(const Project& project, const std::string& good, const std::string& bad,
                 const conductor::Settings& settings, const paired::Plan& plan, Follow follow) {
  const auto& repository = project.repository();
  Bisection result{.good = repository.commit(good), .bad = repository.commit(bad)};
  if (result.good.hash == result.bad.hash) {
    throw Error("{} and {} are the same commit; name an older one, which was still fast", good,
                bad);
  }
  auto commits = repository.first_parents(result.bad.hash, result.good.hash);
  if (commits.empty() || repository.merge_base(good, bad) != result.good.hash) {
    throw Error("{} is not an ancestor of {}; the older commit comes first", good, bad);
  }
  commits.insert(commits.begin(), result.good);

  const BuildCache build_cache(project, settings.verbose);
  auto oldest = build_cache.build(Role::base, result.good.hash);
  const auto newest = build_cache.build(Role::head, result.bad.hash);
  oldest.name_after(newest.programs);
  result.ends = compare_revisions(project, oldest, newest, settings, plan);
  if (result.ends.exit() == Exit::unusable) {
    throw Error("no case has a value at both ends. {}", compare::headline(result.ends));
  }
  result.sought = case_to_follow(result.ends);
  if (follow == Follow::regression && result.sought &&
      result.sought->verdict == Verdict::improved) {
    result.sought.reset();
  }
  if (!result.sought) {
    if (!result.ends_are_complete() ||
        std::ranges::any_of(result.ends.rows, &compare::Row::suspect)) {
      result.outcome = BisectResult::incomplete;
    }
    return result;
  }
  log::say(fmt::format("following {} through {} commits", to_string(result.sought->id),
                       commits.size() - 1));

  const Probe probe(build_cache, newest, *result.sought, settings);
  oldest = probe.narrowed(oldest);
  const auto [before, after] = search({0, commits.size() - 1}, [&](std::size_t at) {
    say_step(result.steps.emplace_back(probe.step(oldest, commits[at])));
    return result.steps.back().level;
  });
  std::copy_n(&commits[before + 1], after - before, std::back_inserter(result.suspects));

  // Fresh launches: those of the search were picked for what they showed.
  auto last = plan;
  if (!result.sought->broke)
    last.thresholds = {std::min(result.sought->threshold, probe.half_way())};
  const auto parent = probe.build(Role::base, commits[before]);
  result.confirmation = probe.compare(parent, probe.build(Role::head, commits[after]), last);
  result.outcome = result.confirmation->verdict != result.sought->verdict
                       ? BisectResult::unconfirmed
                   : result.suspects.size() > 1 ? BisectResult::hidden
                                                : BisectResult::found;
  return result;
}

}  // namespace warpwatch::revisions
