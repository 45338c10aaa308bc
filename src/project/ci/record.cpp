#include "project/ci/record.hpp"

#include <cmath>

#include "analysis/history/report.hpp"
#include "core/model/extent.hpp"
#include "core/os/files.hpp"
#include "core/text/log.hpp"
#include "core/text/steps.hpp"
#include "data/report/run_report.hpp"
#include "measure/shards/merge.hpp"
#include "project/ci/archive.hpp"
#include "project/ci/artifacts.hpp"
#include "project/ci/failure.hpp"
#include "project/ci/pull_acks.hpp"
#include "project/ci/steps.hpp"
#include "project/revisions/project.hpp"

namespace warpwatch::ci {
namespace {

/// A gradual slowdown counts as a regression once it adds up to this.
constexpr double kLargeDrift = 0.1;

/// A run is of one machine. If the shards don't make a whole one, each says that it is a part.
std::vector<Run> runs_to_record(Received received) {
  auto& parts = received.sides[0];
  const bool one_machine = std::ranges::all_of(
      parts, [&](const Run& run) { return run.machine.name == parts[0].machine.name; });
  auto runs = one_machine ? std::vector{shards::merge(std::move(parts))} : std::move(parts);
  std::size_t measured = 0;
  for (auto& run : runs) {
    measured += run.count(Status::ok);
    if (!one_machine || !received.gaps.empty()) mark_selected(run, "--shard");
  }
  std::ranges::move(received.gaps, std::back_inserter(runs[0].warnings));
  if (measured > 0) return runs;
  throw Error("no case was measured\n{}", fmt::join(report::notes(runs[0]), "\n"));
}

/// A job may finish after a later commit's, whose run then counts too.
std::string tip_for(const Record& record, const Clone& clone) {
  const auto remote = "origin/" + record.branch;
  const bool on_it =
      clone.git().resolve(remote) && clone.git().merge_base(remote, record.commit) == record.commit;
  return on_it ? remote : record.commit;
}

/// The branch's history and its changes, as a store has them at one moment.
struct ScannedHistory {
  history::History history;
  history::Findings findings;

  ScannedHistory(store::Snapshot stored, const Record& record, const Clone& clone)
      : history(history::history_of(std::move(stored), clone.git(), {tip_for(record, clone)})),
        findings(history::scan(history, revisions::plan_of(record.rules).thresholds)) {}

  /// The confirmed regressions that measuring has not decided, and that the machine `bisector` is
  /// not about to. More runs may shift a change to a neighbouring commit, so they are only counted.
  [[nodiscard]] std::multiset<SeriesKey> open_regressions(const std::vector<Step>& steps,
                                                          const std::string& bisector) const {
    using enum Step::Outcome;
    const PlacedSteps placed_steps(history, steps);
    std::multiset<SeriesKey> series;
    for (const auto& finding : findings.findings) {
      for (const auto& change : finding.changes) {
        const auto* placed = placed_steps.of(change);
        const auto* step = placed != nullptr ? placed->step : nullptr;
        if (step != nullptr &&
            (step->outcome == open ? step->machine == bisector : step->outcome != unsure)) {
          continue;
        }
        if (change.verdict == Verdict::regressed && change.confirmed &&
            change.acknowledged.empty()) {
          series.insert(history.stored.series[change.series].key);
        }
      }
    }
    for (const auto& drift : findings.drifts) {
      if (drift.verdict == Verdict::regressed &&
          std::abs(drift.change().value_or(0)) > kLargeDrift) {
        series.insert(history.stored.series[drift.series].key);
      }
    }
    return series;
  }
};

/// Reports the history. The job fails if it has found a commit or confirmed a regression, so that
/// each regression fails one job and not every later one.
Exit judge_history(const std::vector<Run>& runs, Archive& archive, DataBranch& data,
                   const Record& record, const Context& context) {
  const auto& table = archive.read();
  const auto& options = context.options;
  const auto bisector = steps_get_measured(options) ? runs[0].machine.name : "";
  const auto old_steps = read_steps(data, record.branch);
  ScannedHistory now(table.snapshot([](const Run&) { return true; }), record, context.clone);
  bool complete = take_all({[&] { settle_steps(data, record, context); },
                            [&] { note_steps(data, now.history, now.findings, record); }});
  const auto steps = read_steps(data, record.branch);
  const auto open_before = [&] {
    const auto identity = [](const Run& run) { return std::tie(run.id, run.commit, run.measured); };
    const auto is_earlier = [&](const Run& run) {
      return std::ranges::count(runs, identity(run), identity) == 0;
    };
    return ScannedHistory(table.snapshot(is_earlier), record, context.clone)
        .open_regressions(old_steps, bisector);
  };
  const auto open = now.open_regressions(steps, bisector);
  const bool regressed = !std::ranges::includes(culprits_of(old_steps), culprits_of(steps)) ||
                         (!open.empty() && !std::ranges::includes(open_before(), open));

  for (const auto& note : now.history.commit_order.notes) log::say(note);
  options.print(history::render(now.history, now.findings, options.format, false));
  context.forge.add_to_summary(history::render(now.history, now.findings, Format::markdown, false));
  complete &= take_all({[&] {
    if (options.site.empty() || !record.main) return;
    archive.write_site(std::move(now.history), std::move(now.findings),
                       revisions::plan_of(record.rules).thresholds, options.site);
  }});
  return regressed ? Exit::regression : complete ? Exit::ok : Exit::some_failed;
}

/// Prints and saves runs that could not be recorded, since measuring them again may take hours.
void keep_unrecorded(const std::vector<Run>& runs, const Context& context) {
  take_all({[&] { context.options.print(report::render(runs, context.options.format)); },
            [&] { context.forge.add_to_summary(report::render(runs, Format::markdown)); },
            [&] {
              const auto path = fmt::format("warpwatch-unsent-{}.jsonl", random_id());
              os::write_file(path, report::render(runs, Format::json));
              log::say("the results are kept in " + path);
            }});
}

/// A case may skip itself. Any other case without a value is missing from the history.
bool is_missing(const Result& result) {
  return result.status == Status::failed ||
         (result.status == Status::skipped && result.cause != Cause::benchmark);
}

void push_profiles(const std::vector<Run>& runs, const pprof::Parca& parca) {
  bool any = false;
  for (const auto& run : runs) {
    if (std::ranges::none_of(run.results, [](const Result& r) { return r.profile.has_value(); }))
      continue;
    parca.push(run);
    any = true;
  }
  if (!any) throw Error("--parca: no case has a profile; give `ci measure` the option --profile");
}

Exit keep(const Record& record, const Context& context) {
  auto received = receive(context.options.results, 1, record.commit);
  bool whole = received.gaps.empty();
  const auto runs = runs_to_record(std::move(received));
  std::string notes;
  for (const auto& run : runs) {
    whole &= std::ranges::none_of(run.results, is_missing);
    for (const auto& note : report::notes(run)) {
      log::say(note);
      notes += fmt::format("- {}\n", text::markdown_text(text::shorten(note, 500)));
    }
  }
  if (!notes.empty()) context.forge.add_to_summary(notes);

  std::optional<DataBranch> data;
  std::unique_ptr<Archive> archive;
  try {
    data.emplace(context.clone);
    // The acks can wait for the next job, and the runs cannot.
    whole &= !context.forge.has_repository() || take_all({[&] {
      const auto settled = settle_acks(*data, context.forge);
      if (!settled.empty()) data->push(settled, "Settle the acks of closed pull requests");
    }});
    archive = open_archive(*data, context);
    archive->add(runs, record);
  } catch (const std::exception&) {
    keep_unrecorded(runs, context);
    throw;
  }
  if (const auto page = archive->page(); !page.empty()) {
    context.forge.add_to_summary(fmt::format("The history is at <{}>.\n", page));
  }
  auto verdict = Exit::some_failed;
  take_all({[&] { verdict = judge_history(runs, *archive, *data, record, context); }});
  const auto& parca = context.options.parca;
  whole &= parca.url.empty() || take_all({[&] { push_profiles(runs, parca); }});
  return verdict == Exit::ok && !whole ? Exit::some_failed : verdict;
}

}  // namespace

Exit post_record(const Record& record, const Context& context) {
  try {
    return keep(record, context);
  } catch (const Error& error) {
    context.forge.add_to_summary(failure_markdown(
        fmt::format("The job for {} failed", short_hash(record.commit)), error.what()));
    throw;
  }
}

}  // namespace warpwatch::ci
