#include "cli/clocks.hpp"
#include "cli/commands.hpp"
#include "cli/sides.hpp"
#include "cli/stored_side.hpp"
#include "compare/report.hpp"
#include "duel/duel.hpp"
#include "model/run_json.hpp"
#include "os/files.hpp"
#include "profile/regressions.hpp"
#include "shards/deal.hpp"
#include "shards/merge.hpp"

namespace warpwatch::cli {
namespace {

constexpr int kSelfPairs = 8;

struct CompareOptions {
  SideOptions sides;
  std::optional<double> threshold;
  std::optional<int> pairs;
  std::optional<Turns> turns;
  Format format = Format::table;
  std::string out;
  std::string ack;
  bool explain = false;
  profile::SamplingOptions sampling;
};

/// Gives a run to each side that has none yet, and says whether that was interrupted.
bool measure_sides(Sides& sides, const conductor::Settings& settings) {
  auto& [base, head, plan] = sides;
  if (base.run && head.run) return false;
  os::catch_interrupts();
  conductor::Session session(settings);
  if (base.run || head.run) {
    auto& side = base.run ? head : base;
    auto measured = conductor::measure(session, side.make_suites(session), plan.pairs);
    side.run = std::move(measured.run);
    if (measured.interrupted && side.run->results.empty()) throw os::Interrupted();
    return measured.interrupted;
  }

  auto outcome = duel::duel(session, base.make_suites(session), head.make_suites(session), plan);
  base.run = std::move(outcome.base);
  head.run = std::move(outcome.head);
  return outcome.interrupted;
}

/// Nothing if no case is left for this shard.
std::optional<conductor::Settings> own_settings(const Sides& sides, const SideOptions& options) {
  if (!options.shard.is_whole() && (sides.base.run || sides.head.run || options.trace)) {
    throw Error(
        "--shard deals out the cases of two benchmark programs or revisions; to judge the "
        "shards together, give `compare` only their folder");
  }
  return shards::deal(options.shard, options.settings, sides.head.make_suites,
                      sides.base.make_suites);
}

void annotate(Sides& sides) {
  auto& [base, head, plan] = sides;
  if (base.annotate) base.annotate(*base.run, *head.run);
  if (head.annotate) head.annotate(*head.run, *base.run);
}

void save(Sides& sides, const CompareOptions& options) {
  if (options.out.empty()) return;
  auto& head = *sides.head.run;
  if (!head.judging) head.judging.emplace();
  head.judging->thresholds = sides.plan.thresholds;
  std::string text;
  for (auto* run : {&*sides.base.run, &head}) {
    options.sides.shard.label(*run);
    text += to_json_line(*run) + '\n';
  }
  os::write_file(options.out, text);
}

/// A shard with no case leaves its file too, or it would be taken for a lost one.
Exit save_idle_shard(Sides& sides, const CompareOptions& options) {
  sides.base.run = sides.head.run = Run{.pairing = random_id()};
  annotate(sides);
  save(sides, options);
  return Exit::ok;
}

profile::Subject subject_of(Side& side) {
  return {side.label, *side.run, side.targets, side.traced};
}

Exit compare_sides(const CompareOptions& options) {
  if (!options.out.empty()) os::require_writable(options.out);
  auto sides = resolve_sides(options.sides);
  auto& [base, head, plan] = sides;
  if (options.threshold) plan.thresholds.general = options.threshold;
  plan.turns = options.turns.value_or(plan.turns);
  plan.pairs = options.sides.self ? options.pairs.value_or(kSelfPairs) : options.pairs;
  plan.shards = options.sides.shard.count;
  const auto settings = own_settings(sides, options.sides);
  if (!settings) return save_idle_shard(sides, options);
  bool interrupted = measure_sides(sides, *settings);
  if (options.explain && !interrupted) {
    interrupted = !profile::profile_regressions(subject_of(base), subject_of(head),
                                                {plan.thresholds, plan.shards},
                                                options.sides.settings, options.sampling);
  }
  annotate(sides);

  auto comparison = compare::compare(*base.run, *head.run, {plan.thresholds, plan.shards});
  comparison.base.label = base.label;
  comparison.head.label = head.label;
  acknowledge(comparison, *base.run, *head.run, options.sides.store, options.ack);
  auto exit = comparison.exit();
  const report::Progress messages;
  if (exit == Exit::unusable) {
    std::fputs(compare::render(comparison, Format::table).c_str(), stderr);
    messages.say("no case has a value on both sides");
    return interrupted ? Exit::interrupted : exit;
  }
  auto problems = base.damaged;
  problems.insert(problems.end(), head.damaged.begin(), head.damaged.end());
  for (auto& problem : problems) problem.insert(0, "left out ");
  try {
    save(sides, options);
  } catch (const std::runtime_error& error) {
    problems.emplace_back(error.what());
  }
  if (options.format == Format::json || options.format == Format::csv) {
    for (const auto& warning : comparison.warnings)
      messages.say(warning.kind + ": " + warning.text);
  }
  os::print((options.sides.self ? compare::render_sensitivity : compare::render)(comparison,
                                                                                 options.format));
  for (const auto& problem : problems) messages.say(problem);
  const bool whole = problems.empty() && !shards::has_gap(*base.run) && !shards::has_gap(*head.run);
  if (exit == Exit::ok && !whole) exit = Exit::some_failed;
  return interrupted ? Exit::interrupted : exit;
}

}  // namespace

void add_compare(CommandLine& program) {
  const auto options = std::make_shared<CompareOptions>();
  auto command =
      program.command("compare", "Say which cases a change made slower or faster, and why");
  command.list("sides", "BASE HEAD", options->sides.words,
               "Each a benchmark program, a git revision, a result file or folder, stored:REVISION "
               "or stored:release");
  command.percent("--threshold", options->threshold,
                  "The smallest change worth reporting (default 1%)");
  command.choice<Format>("--format", options->format, "How to print the comparison");
  command.text("-o,--out", "FILE", options->out,
               "Also write both runs to this file, to be judged again");
  command.flag("--self", options->sides.self,
               "Set one program against itself, to see what this machine can detect");
  command.flag("--trace", options->sides.trace,
               "The sides are any CUDA commands, and their kernels are the cases");
  command.choice<Graphs>("--graphs", options->sides.graphs,
                         "With --trace, time a CUDA graph whole (the default), or each kernel");
  command.integer("--pairs", options->pairs, 1,
                  "Exactly this many pairs of launches for each case");
  command.choice<Turns>("--turns", options->turns,
                        "Take turns by rounds (the default), or with one process at a time");
  command.text("--ack", "REASON", options->ack, "Accept the regressions, now and from now on");
  command.flag("--explain", options->explain,
               "Profile the regressed cases on both sides, and show which lines added the time");
  options->sampling.add_to(command);
  options->sides.shard.add_to(command);
  options->sides.store.add_to(command);
  options->sides.settings.add_to(command);
  add_lock_clocks(command, options->sides.settings);
  options->sides.project.add_to(command);
  formats::add_value_options(command, options->sides.supplied);
  command.examples(
      "  warpwatch compare\n"
      "  warpwatch compare main HEAD --suite kernels\n"
      "  warpwatch compare old/bench new/bench --out saved.json\n"
      "  warpwatch compare --trace 'python old.py' 'python new.py'\n"
      "  warpwatch compare main HEAD --shard 2/4 --out shards/2.json\n"
      "  warpwatch compare saved.json --format markdown\n"
      "  warpwatch compare base.json head.json --threshold 2%\n"
      "  warpwatch compare stored:release build/bench\n"
      "  warpwatch compare --self build/bench");
  command.action([options] { return compare_sides(*options); });
}

}  // namespace warpwatch::cli
