#include "analysis/history/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/history/baseline_value.hpp"
#include "core/model/setup.hpp"
#include "core/model/strings.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/text/table.hpp"
#include "data/store/suite_names.hpp"

namespace warpwatch::history {
namespace {

using Git = std::optional<git::Repository>;

/// The machine's name and its GPU's.
std::pair<std::string, std::string> machine_for(std::span<const store::Entry> runs,
                                                const std::string& asked, const Run& other) {
  const auto key_of = [](const Machine& machine) {
    return std::pair(machine.name, machine.gpu ? machine.gpu->name : "");
  };
  const auto [name, gpu] = key_of(other.machine);
  const auto& wanted = asked.empty() ? name : asked;
  std::set<std::pair<std::string, std::string>> fitting;
  std::set<std::string> all;
  for (const auto& entry : runs) {
    const auto key = key_of(entry.header.machine);
    if (key == std::pair(wanted, gpu)) return key;
    all.insert(
        fmt::format("\"{}\"{}{}", key.first, key.second.empty() ? "" : " with ", key.second));
    if ((wanted.empty() || key.first == wanted) && (gpu.empty() || key.second.empty())) {
      fitting.insert(key);
    }
  }
  if (fitting.size() == 1) return *fitting.begin();
  throw Error("the store has no baseline from the machine \"{}\"{}{}; it has {} (see --machine)",
              wanted, gpu.empty() ? "" : " with ", gpu,
              all.empty() ? "no runs" : fmt::format("{}", fmt::join(all, ", ")));
}

std::size_t latest_release(const CommitOrder& commit_order, const Run& other) {
  // A release is compared with the one before it.
  const auto own = commit_order.find(other.commit);
  const auto end = own ? *own + (other.dirty ? 1 : 0) : commit_order.commits.size();
  for (auto position = end; position-- > 0;) {
    if (!commit_order.commits[position].releases.empty()) return position;
  }
  throw Error("this branch has no earlier release: no git tag, and no run with a `release` tag");
}

/// A program that was just measured names no commit, and is taken to be built from the checkout.
bool is_from_checkout(const Run& run) { return run.commit.empty() && measured_by_warpwatch(run); }

std::optional<std::string> commit_of(const git::Repository& git, const Run& run) {
  return git.resolve(is_from_checkout(run) ? "HEAD" : run.commit);
}

/// The last of the branch's commits that `other` has. If that is not known, it may have them all.
std::size_t last_position_in(const Run& other, const CommitOrder& commit_order, const Git& git) {
  const auto head = git ? commit_of(*git, other) : std::nullopt;
  const auto& tip = commit_order.commits.back();
  const auto fork = head && tip.in_git ? git->merge_base(tip.commit, *head) : std::nullopt;
  return commit_order.find(fork.value_or(other.commit)).value_or(SIZE_MAX);
}

/// The commit that git's revision stands for. A branch that head has forked from has moved on
/// without it, so that is the commit at the fork.
std::string commit_in_git(const git::Repository& git, const std::string& revision,
                          const std::string& hash, const Run& other) {
  const auto name = git.try_run({"rev-parse", "--symbolic-full-name", revision}).value_or("");
  const auto head = commit_of(git, other);
  if (head && (name.starts_with("refs/heads/") || name.starts_with("refs/remotes/"))) {
    const auto fork = git.merge_base(hash, *head);
    if (fork && (fork != head || is_from_checkout(other) || other.dirty)) return *fork;
  }
  return hash;
}

/// Lays out the branch that the revision is on, and gives the revision's position.
std::size_t find_position(History& history, const Git& git, const std::string& revision,
                          const Run& other) {
  const auto& runs = history.stored.runs;
  auto& commit_order = history.commit_order;
  commit_order = order_commits(runs, git, {});
  if (revision.empty()) return latest_release(commit_order, other);

  const auto gone = [&] {
    return Error(
        "{} is on no branch of this repository, as after a force push, so it is no baseline",
        revision);
  };
  if (const auto hash = git ? git->resolve(revision) : std::nullopt) {
    const auto commit = commit_in_git(*git, revision, *hash, other);
    // The branch's later runs show what has become of the machine since the fork.
    if (commit != *hash) commit_order = order_commits(runs, git, {*hash});
    if (const auto position = commit_order.find(commit)) return *position;
    if (git->run({"for-each-ref", "--count=1", "--contains", commit}).empty()) throw gone();
    commit_order = order_commits(runs, git, {commit});
    return *commit_order.find(commit);
  }

  // Git doesn't know it, so the store has to.
  const auto named = std::find_if(runs.rbegin(), runs.rend(), [&](const store::Entry& entry) {
    const auto& run = entry.header;
    const auto release = run.tags.find("release");
    return !run.dirty && !run.pull_request &&
           (same_commit(run.commit, revision) || run.branch == revision ||
            (release != run.tags.end() && release->second == revision));
  });
  if (named == runs.rend()) {
    throw Error(
        "neither git nor the store knows \"{}\"{}", revision,
        git && git->shallow() ? "; this clone is shallow, so try `git fetch --unshallow`" : "");
  }
  const auto in_git = [&](const auto& position) {
    return position && commit_order.commits[*position].in_git;
  };
  if (std::ranges::any_of(commit_order.position_of, in_git) && !git->shallow()) throw gone();
  commit_order = order_commits(runs, std::nullopt, {named->header.branch});
  if (named->header.branch == revision) return commit_order.commits.size() - 1;
  return commit_order.find(revision).value_or(*commit_order.position_of[runs.rend() - named - 1]);
}

/// One series' part in the baseline.
struct Pick : BaselineValue {
  const store::Series* series = nullptr;
  const Result* counterpart = nullptr;  ///< The other side's result, if it has one.
  std::string suite;                    ///< The name under which it is compared.
};

/// Finds the other side's result for a series.
class Counterparts {
 public:
  explicit Counterparts(const Run& other) {
    for (const auto& result : other.results) {
      suites_.insert(result.id.suite);
      results_.emplace(Key(result.id.name, result.id.params, result.metric), &result);
    }
  }

  [[nodiscard]] bool have_suite_of(const store::Series& series) const {
    return std::ranges::any_of(suites_, [&](const std::string& suite) {
      return suite == series.key.id.suite || store::is_renamed_suite(suite, series.key.id.suite);
    });
  }

  /// It is of the series' suite if that has the case. Of several others, the nearest in value.
  [[nodiscard]] const Result* of(const store::Series& series, bool any_suite) const {
    const auto& key = series.key;
    const auto distance = [&](const Result* result) {
      return std::pair(result->id.suite != key.id.suite,
                       std::abs(result->value - series.points.back().value));
    };
    const Result* best = nullptr;
    const auto [first, last] = results_.equal_range({key.id.name, key.id.params, key.metric});
    for (auto entry = first; entry != last; ++entry) {
      const auto* result = entry->second;
      const auto& suite = result->id.suite;
      if (result->timer != key.timer || result->cache != key.cache) continue;
      if (!any_suite && suite != key.id.suite && !store::is_renamed_suite(suite, key.id.suite))
        continue;
      if (best == nullptr || distance(result) < distance(best)) best = result;
    }
    return best;
  }

 private:
  using Key = std::tuple<std::string, Params, std::string>;
  std::set<std::string> suites_;
  std::multimap<Key, const Result*> results_;
};

/// Gives a series the name that its suite has on the other side, which may have gained a program or
/// lost one. If several series fit one result, the first takes its name.
void follow_renamed_suites(std::vector<Pick>& picks) {
  std::set<const Result*> taken;
  for (const auto& pick : picks) {
    if (pick.counterpart != nullptr && pick.counterpart->id.suite == pick.suite)
      taken.insert(pick.counterpart);
  }
  for (auto& pick : picks) {
    if (pick.counterpart != nullptr &&
        store::is_renamed_suite(pick.counterpart->id.suite, pick.suite) &&
        taken.insert(pick.counterpart).second) {
      pick.suite = pick.counterpart->id.suite;
    }
  }
}

/// The series of the other side's cases, and all that were measured with the latest of them.
std::vector<Pick> pick_series(const History& history, std::size_t position, const Run& other,
                              bool whole_project, StepEvidence& evidence) {
  const Counterparts counterparts(other);
  const auto shared = [&](const store::Series& series) {
    return counterparts.have_suite_of(series);
  };
  const bool by_suite = std::ranges::any_of(history.stored.series, shared);
  std::vector<Pick> picks;
  std::size_t latest = 0;
  for (const auto& series : history.stored.series) {
    if (by_suite && !shared(series)) continue;
    const auto* counterpart = counterparts.of(series, !by_suite);
    if (auto value = baseline_value(history, series, position, other, counterpart, evidence)) {
      latest = std::max(latest, value->point.position);
      picks.push_back({*std::move(value), &series, counterpart, series.key.id.suite});
    }
  }
  std::erase_if(picks, [&](const Pick& pick) {
    return pick.point.position != latest && pick.counterpart == nullptr;
  });
  follow_renamed_suites(picks);
  if (!by_suite || !whole_project) return picks;

  // A suite from another run may be a program that was tried by hand.
  std::set<std::size_t> runs;
  for (const auto& pick : picks) {
    if (pick.point.position == latest) runs.insert(pick.point.run);
  }
  const auto in_those = [&](const store::Point& point) { return runs.contains(point.run); };
  for (const auto& series : history.stored.series) {
    if (shared(series) || std::ranges::none_of(series.points, in_those)) continue;
    if (auto value = baseline_value(history, series, position, other, nullptr, evidence)) {
      picks.push_back({*std::move(value), &series, nullptr, series.key.id.suite});
    }
  }
  return picks;
}

/// Names the bad nights, and a baseline that had other arguments or came from another tool.
std::vector<Warning> run_warnings(const std::vector<Pick>& picks, const History& history,
                                  const Run& other) {
  constexpr std::size_t kLongestList = 200;
  std::map<std::size_t, std::set<std::string>> bad_nights;
  bool other_arguments = false;
  bool other_tool = false;
  for (const auto& pick : picks) {
    if (pick.counterpart == nullptr) continue;
    if (pick.used.run != pick.point.run) {
      bad_nights[pick.point.position].insert(to_string(pick.series->key.id));
    }
    const auto stored = arguments_of(history.header(pick.used.run), pick.series->key.id.suite);
    const auto given = arguments_of(other, pick.counterpart->id.suite);
    other_arguments |= stored && given && stored != given;
    other_tool |= pick.procedure.by_warpwatch != measured_by_warpwatch(other);
  }
  std::vector<Warning> warnings;
  warnings.reserve(bad_nights.size());
  for (const auto& [position, cases] : bad_nights) {
    warnings.push_back(
        {warn::kBadBaseline,
         fmt::format("the run at {} is far worse than those around it for {}, so one of those "
                     "stands in; if that commit is really slower, measure it again",
                     short_hash(history.commit_order.commits[position].commit),
                     text::shorten(fmt::to_string(fmt::join(cases, ", ")), kLongestList))});
  }
  if (other_arguments) {
    warnings.push_back({warn::kOtherArguments, "the stored run had other arguments than head"});
  }
  if (other_tool) {
    warnings.push_back({warn::kDifferentMethod,
                        "warpwatch measured one side, and the other comes from another tool, so "
                        "only a large change can be told"});
  }
  return warnings;
}

std::vector<Warning> commit_warnings(const std::vector<Pick>& picks,
                                     const CommitOrder& commit_order, std::size_t position,
                                     const Run& other) {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (const auto& pick : picks) ++counts[pick.point.position];
  std::vector<Warning> warnings;
  for (const auto& [used, count] : counts) {
    const auto commit = short_hash(commit_order.commits[used].commit);
    if (used != position) {
      warnings.push_back(
          {warn::kSubstitute,
           fmt::format("{} has no stored result{}, so {} stands in for it, from {} earlier",
                       short_hash(commit_order.commits[position].commit),
                       count == picks.size() ? "" : fmt::format(" for {} of the series", count),
                       commit, counted(position - used, "commit"))});
    }
    if (!other.dirty && same_commit(commit, other.commit)) {
      warnings.push_back(
          {warn::kSameCommit, fmt::format("both sides are of the commit {}", commit)});
    }
  }
  return warnings;
}

}  // namespace

void require_revision(const store::Store& store, const Git& git, const std::string& revision) {
  History history{{store.entries()}};
  find_position(history, git, revision, {});
}

Run find_baseline(const store::Store& store, const Git& git, const BaselineRequest& request,
                  const Run& other) {
  const auto machine = machine_for(store.entries(), request.machine, other);
  History history{store.snapshot(
      [&](const SeriesKey& key) { return std::pair(key.machine, key.gpu) == machine; })};
  const auto position = find_position(history, git, request.revision, other);
  for (std::size_t run = 0; run < history.stored.runs.size() && !other.id.empty(); ++run) {
    if (history.header(run).id == other.id) history.commit_order.position_of[run].reset();
  }
  keep_usual_arguments(history, other);
  StepEvidence evidence(history, store, last_position_in(other, history.commit_order, git));
  const auto picks = pick_series(history, position, other, request.whole_project, evidence);
  if (picks.empty()) {
    throw Error("the store has no other run from this machine at or before {}; {}",
                short_hash(history.commit_order.commits[position].commit),
                git && git->shallow() ? "this clone is shallow, so try `git fetch --unshallow`"
                                      : "measure it with `warpwatch run --commits`");
  }

  // The runs are loaded for their samples and kernels, one at a time.
  std::map<std::size_t, std::map<SeriesKey, const Pick*>> by_run;
  for (const auto& pick : picks) {
    for (const auto& key : pick.series->keys()) by_run[pick.used.run][key] = &pick;
  }
  const auto nearest =
      std::ranges::max_element(picks, {}, [](const Pick& pick) { return pick.point.position; });
  auto baseline = history.header(nearest->point.run);
  baseline.pairing.clear();
  for (const auto& [run, wanted] : by_run) {
    for (auto& result : store.load(history.stored.runs[run]).results) {
      const auto pick = wanted.find(series_of(baseline.machine, result));
      if (pick == wanted.end()) continue;
      result.id.suite = pick->second->suite;
      result.noise = pick->second->noise;
      result.value = pick->second->value;
      if (const auto& doubt = pick->second->doubt; !doubt.empty()) {
        result.warnings.push_back({warn::kUnsureBaseline, doubt});
      }
      baseline.results.push_back(std::move(result));
    }
  }
  for (const auto& warnings : {commit_warnings(picks, history.commit_order, position, other),
                               run_warnings(picks, history, other)}) {
    baseline.warnings.insert(baseline.warnings.end(), warnings.begin(), warnings.end());
  }
  return baseline;
}

}  // namespace warpwatch::history
