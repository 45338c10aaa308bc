#include "project/ci/steps.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/model/run_json.hpp"
#include "core/os/files.hpp"
#include "core/text/log.hpp"
#include "project/ci/failure.hpp"
#include "project/ci/rechecks.hpp"
#include "project/revisions/bisect.hpp"

namespace warpwatch::ci {
namespace {

using Outcome = Step::Outcome;

constexpr const char* kStepsFolder = "steps";
constexpr const char* kStepExtension = ".step";
constexpr const char* kOutcomesFile = "outcomes.json";
constexpr std::uintmax_t kMostOutcomeBytes = 16 << 20;

std::filesystem::path outcomes_file(const Options& options) {
  return std::filesystem::path(options.results) / kOutcomesFile;
}

std::string range_of(const Step& step) {
  return fmt::format("{} between {} and {}", step.recheck ? "possible hidden step" : "step",
                     short_hash(step.since), short_hash(step.last));
}

/// The cases with a regression, in the step's order.
std::vector<CaseId> worse_in(const compare::Comparison& comparison, const Step& step) {
  std::set<CaseId> worse;
  for (const auto& row : comparison.rows) {
    if (row.is_regression()) worse.insert(row.id);
  }
  auto cases = step.cases;
  std::erase_if(cases, [&](const CaseId& id) { return !worse.contains(id); });
  return cases;
}

void bisect_step(Step& step, const Record& record, const Options& options) {
  auto settings = options.settings;
  settings.selection = {};
  for (std::size_t i = 0; i < std::min(step.cases.size(), kMostCasesMeasured); ++i) {
    settings.selection.globs.push_back(to_string(step.cases[i]));
  }
  const revisions::Project project({});
  const auto plan = revisions::plan_of(record.rules);
  const auto bisection = revisions::bisect(project, step.since, step.last, settings, plan,
                                           revisions::Follow::regression);
  using revisions::BisectResult;
  const auto& sought = bisection.sought;
  if (bisection.outcome == BisectResult::no_change) {
    step.outcome = Outcome::refuted;
    step.finding = "Measured in turns, the later commit is no worse.";
  } else if (bisection.outcome == BisectResult::found) {
    step.outcome = Outcome::found;
    step.culprit = bisection.suspects.front().hash;
    step.finding = fmt::format("The {} of {} {}.", sought->metric, to_string(sought->id),
                               revisions::describe(*bisection.confirmation));
    step.slower = worse_in(bisection.ends, step);
    if (step.slower.size() > 1) {  // Another commit in the range may have slowed some of them.
      step.slower = worse_in(
          revisions::compare_commits(project, step.culprit + '^', step.culprit, settings, plan),
          step);
      if (std::ranges::count(step.slower, sought->id) == 0) step.slower.push_back(sought->id);
    }
  } else {
    step.finding = fmt::format("Bisecting ended as `{}`.", name_of(bisection.outcome));
  }
}

/// The outcomes that the measuring job left, by their steps' paths.
std::map<std::string, Step> receive_outcomes(const Options& options) {
  const auto file = outcomes_file(options);
  if (!steps_get_measured(options) || file_size(file) == 0) return {};
  if (file_size(file) > kMostOutcomeBytes) throw Error("{} is too large", file.string());
  std::map<std::string, Step> outcomes;
  for_each_json(os::read_text(file), kOutcomesFile, [&](const Json& json) {
    const auto step = Step::from_json(json);
    outcomes[step.path] = step;
  });
  return outcomes;
}

bool is_in_range(const std::string& commit, const Step& step, const Clone& clone) {
  const auto range = clone.git().first_parents(step.last, step.since);
  return std::ranges::count(range, commit, &git::Commit::hash) > 0;
}

void post_notice(const Step& step, const Context& context) {
  const auto page = context.forge.job_page();
  const auto markdown = fmt::format(
      "### Regression on {}\n\n{}\n\nThe history of {} showed {}. Bisecting led to {}, which "
      "was then measured in turns with its parent.\n{}",
      text::markdown_text(step.branch), text::markdown_text(step.finding),
      text::markdown_text(step.machine),
      step.recheck ? "a slower level that did not come back" : "a step", step.culprit,
      page.empty() ? "" : fmt::format("\n[{}]({})\n", context.options.name, page));
  context.forge.post(
      {.pull_request = context.forge.merged_by(step.culprit),
       .key = fmt::format("{}, regression at {}", context.options.name, step.culprit),
       .markdown = markdown,
       .commit = step.culprit});
}

/// A step for each recent finding and machine, with the regressions that have none yet.
std::vector<Step> new_steps(const history::History& history, const history::Findings& findings,
                            const PlacedSteps& known) {
  const auto& commits = history.commit_order.commits;
  std::vector<Step> steps;
  for (const auto& finding : findings.findings) {
    const auto date = commits[finding.position].date;
    if (!date || commits.back().date.value_or(*date) - *date > kOldestStep) continue;
    std::map<std::string, std::vector<CaseId>> by_machine;
    std::set<std::pair<std::string, CaseId>> listed;
    std::size_t since = finding.since;
    std::size_t last = finding.position;
    for (const auto& change : finding.changes) {
      if (change.verdict != Verdict::regressed || !change.acknowledged.empty() ||
          known.of(change) != nullptr) {
        continue;
      }
      // The range takes in every commit at which the noise lets the change begin.
      since = std::min({since, change.since, std::max<std::size_t>(change.earliest, 1) - 1});
      last = std::max(last, change.latest);
      const auto& key = history.stored.series[change.series].key;
      if (listed.emplace(key.machine, key.id).second) by_machine[key.machine].push_back(key.id);
    }
    if (!commits[since].in_git || !commits[last].in_git) continue;
    for (auto& [machine, cases] : by_machine) {
      steps.push_back({.machine = machine,
                       .since = commits[since].commit,
                       .last = commits[last].commit,
                       .cases = std::move(cases)});
    }
  }
  return steps;
}

}  // namespace

bool Step::explains(const CaseId& id) const {
  return outcome == Outcome::found && (std::ranges::count(slower, id) > 0 ||
                                       slower.size() >= std::min(cases.size(), kMostCasesMeasured));
}

Step Step::from_json(const Json& json) {
  Step step{.branch = json["branch"].string(),
            .machine = json["machine"].string(),
            .since = json["since"].string(),
            .last = json["last"].string(),
            .outcome = json["outcome"].as<Outcome>()};
  if (!is_hash(step.since) || !is_hash(step.last)) json.fail("the range is not two hashes");
  std::ranges::transform(json.items("cases"), std::back_inserter(step.cases), read_case_id);
  json.read("path", step.path);
  json.read("culprit", step.culprit);
  json.read("finding", step.finding);
  std::ranges::transform(json.items("slower"), std::back_inserter(step.slower), read_case_id);
  json.read("recheck", step.recheck);
  return step;
}

std::string Step::to_json() const {
  return dump({{"path", path},
               {"branch", branch},
               {"machine", machine},
               {"since", since},
               {"last", last},
               {"cases", cases},
               {"outcome", name_of(outcome)},
               {"culprit", culprit},
               {"finding", finding},
               {"slower", slower},
               {"recheck", recheck}}) +
         '\n';
}

std::string Step::to_file() const { return "A step in the history\n" + to_json(); }

std::vector<Step> read_steps(const DataBranch& data, const std::string& branch) {
  std::vector<Step> steps;
  data.read_texts(kStepsFolder, kStepExtension, [&](const std::string& path, std::string text) {
    text.erase(0, text.find('\n'));
    for_each_json(text, path, [&](const Json& json) {
      auto step = Step::from_json(json);
      step.path = path;
      if (step.branch == branch) steps.push_back(std::move(step));
    });
  });
  return steps;
}

void bisect_steps(const Record& record, const std::string& machine, const Context& context) {
  auto steps = read_steps(DataBranch(context.clone), record.branch);
  std::erase_if(steps, [&](const Step& step) {
    return step.outcome != Outcome::open || step.machine != machine;
  });
  std::ranges::stable_sort(steps, {}, &Step::recheck);
  steps.resize(std::min(steps.size(), kMostStepsInAJob));
  std::string done;
  os::write_file(outcomes_file(context.options), done);
  for (auto& step : steps) {
    log::say("history has a " + range_of(step));
    // This stands if the job is stopped, so that one long bisection cannot hold up every later job.
    step.outcome = Outcome::unsure;
    step.finding = "The job ended before bisecting did.";
    os::write_file(outcomes_file(context.options), done + step.to_json());
    try {
      bisect_step(step, record, context.options);
    } catch (const Error& error) {
      step.finding = error.what();
    }
    done += step.to_json();
    os::write_file(outcomes_file(context.options), done);
  }
}

void settle_steps(DataBranch& data, const Record& record, const Context& context) {
  const auto outcomes = receive_outcomes(context.options);
  if (outcomes.empty()) return;
  auto steps = read_steps(data, record.branch);
  for (auto& step : steps) {
    const auto answer = outcomes.find(step.path);
    if (step.outcome != Outcome::open || answer == outcomes.end()) continue;
    // The measured code could have written the answer, so it cannot name a commit out of range.
    const bool found = answer->second.outcome == Outcome::found;
    const auto culprit = found ? answer->second.culprit : "";
    if (found && !is_in_range(culprit, step, context.clone)) {
      throw Error("{} names a commit outside its step", kOutcomesFile);
    }
    const bool is_news = found && !culprits_of(steps).contains(culprit);
    step.outcome = answer->second.outcome;
    step.culprit = culprit;
    step.slower = answer->second.slower;
    step.slower.resize(std::min(step.slower.size(), kMostCasesMeasured));
    step.finding = text::shorten(text::terminal_text(answer->second.finding), 1000);
    const auto line =
        fmt::format("The {} is {}. {}", range_of(step),
                    found ? "at " + short_hash(culprit) : name_of(step.outcome), step.finding);
    log::say(line);
    context.forge.add_to_summary(text::markdown_text(line) + '\n');
    if (is_news && context.forge.has_repository()) {
      // After any other failure the step stays open, and the next job tries again.
      if_allowed([&] { post_notice(step, context); });
    }
    data.push_texts({{step.path, step.to_file()}}, "Note the outcome of a step");
  }
}

bool steps_get_measured(const Options& options) {
  return is_regular_file(symlink_status(outcomes_file(options)));
}

std::set<std::string> culprits_of(const std::vector<Step>& steps) {
  std::set<std::string> culprits;
  for (const auto& step : steps) {
    if (step.outcome == Outcome::found) culprits.insert(step.culprit);
  }
  return culprits;
}

PlacedSteps::PlacedSteps(const history::History& history, const std::vector<Step>& steps)
    : history_(&history) {
  for (const auto& step : steps) {
    const auto since = history.commit_order.find(step.since);
    const auto last = history.commit_order.find(step.last);
    if (!since || !last) continue;
    for (const auto& id : step.cases)
      by_case_[{step.machine, id}].push_back({&step, *since, *last});
  }
}

std::span<const PlacedStep> PlacedSteps::of(const SeriesKey& series) const {
  const auto found = by_case_.find({series.machine, series.id});
  return found == by_case_.end() ? std::span<const PlacedStep>() : found->second;
}

const PlacedStep* PlacedSteps::of(const history::Change& change) const {
  for (const auto& placed : of(history_->stored.series[change.series].key)) {
    if (!placed.step->recheck && placed.since <= change.since && change.position <= placed.last) {
      return &placed;
    }
  }
  return nullptr;
}

void note_steps(DataBranch& data, const history::History& history,
                const history::Findings& findings, const Record& record) {
  const auto known = read_steps(data, record.branch);
  auto steps = new_steps(history, findings, PlacedSteps(history, known));
  std::ranges::move(
      rechecks_due(history, findings, known, revisions::plan_of(record.rules).thresholds),
      std::back_inserter(steps));
  DataBranch::Texts files;
  for (auto& step : steps) {
    step.path = fmt::format("{}/{}-{}{}", kStepsFolder, time_stamp(date_now()),
                            short_hash(random_id()), kStepExtension);
    step.branch = record.branch;
    files[step.path] = step.to_file();
  }
  if (!files.empty()) data.push_texts(files, "Note steps in the history, to be bisected");
}

}  // namespace warpwatch::ci
