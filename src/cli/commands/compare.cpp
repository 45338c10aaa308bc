#include "analysis/compare/coverage.hpp"
#include "analysis/compare/report.hpp"
#include "cli/args/terminal.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/compare_static.hpp"
#include "cli/commands/options.hpp"
#include "cli/commands/sides.hpp"
#include "cli/commands/stored_side.hpp"
#include "core/model/run_json.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/os/files.hpp"
#include "core/text/log.hpp"

namespace warpwatch::cli {
namespace {

constexpr int kSelfPairs = 8;

struct CompareOptions {
  SideOptions sides;
  std::optional<double> threshold;
  std::optional<int> pairs;
  std::optional<int> repeats;
  std::optional<Turns> turns;
  Format format = Format::table;
  std::string out;
  std::string ack;
  bool explain = false;
  bool across_hardware = false;
  bool machine_code = false;
  profiling::SamplingOptions sampling;
};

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

Exit compare_sides(const CompareOptions& options) {
  if (!options.out.empty()) os::require_writable(options.out);
  auto sides = resolve_sides(options.sides);
  auto& [base, head, plan] = sides;
  if (options.threshold) plan.thresholds.general = options.threshold;
  plan.across_hardware |= options.across_hardware;
  plan.turns = options.turns.value_or(plan.turns);
  plan.pairs = options.sides.self ? options.pairs.value_or(kSelfPairs) : options.pairs;
  if (options.repeats && !plan.pairs) throw Error("--repeats needs --pairs");
  plan.by_work = !options.sides.self;
  plan.repeats = options.repeats.value_or(1);
  if (!options.sides.shard.is_whole() && (base.run || head.run || options.sides.trace)) {
    throw Error(
        "--shard divides the cases of two benchmark programs or revisions; to judge the "
        "shards together, give `compare` only their folder");
  }

  sides::Options how = options.sides;
  if (options.explain || options.sampling.counters_chosen) how.sampling = options.sampling;
  const auto outcome = sides::measure(sides, how);
  if (outcome == sides::Outcome::idle) {
    // Without its file, the shard would be taken for a lost one.
    save(sides, options);
    return Exit::ok;
  }
  const bool interrupted = outcome == sides::Outcome::interrupted;
  auto comparison = sides.judge();
  acknowledge(comparison, *base.run, *head.run, options.sides.store, options.ack);
  auto exit = comparison.exit();
  if (exit == Exit::unusable) {
    log::relay(compare::render(comparison, Format::table));
    log::say("no case has a value on both sides");
    return interrupted ? Exit::interrupted : exit;
  }
  try {
    save(sides, options);
  } catch (const std::runtime_error& error) {
    log::say(error.what());
    if (exit == Exit::ok) exit = Exit::some_failed;
  }
  const bool for_programs = options.format == Format::json || options.format == Format::csv;
  for (const auto& warning : comparison.warnings) {
    if (for_programs || warning.kind == warn::kDamaged) log::say(warning.line());
  }
  for (const auto& [brief, detail] : compare::shortfalls(comparison)) {
    if (for_programs && !detail.empty()) log::say(detail);
  }
  print((options.sides.self ? compare::render_sensitivity : compare::render)(comparison,
                                                                             options.format));
  return interrupted ? Exit::interrupted : exit;
}

Exit compare_statically(const CompareOptions& options) {
  const auto& sides = options.sides;
  if (sides.self || sides.trace || options.explain || options.pairs || options.threshold ||
      !sides.shard.is_whole() || !options.out.empty() || !options.ack.empty()) {
    throw Error(
        "--static runs nothing and stores nothing, so it takes none of --self, --trace, --explain, "
        "--pairs, --threshold, --shard, --out and --ack");
  }
  return compare_machine_code(sides, options.format);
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
  command.flag("--static", options->machine_code,
               "Compare the machine code of two binaries, folders or revisions, with no GPU");
  command.flag("--trace", options->sides.trace,
               "The sides are any CUDA commands, and their kernels are the cases");
  command.choice<Graphs>(
      "--graphs", options->sides.graphs,
      "With --trace, time each kernel of a CUDA graph (the default), or all as one");
  command.integer("--pairs", options->pairs, 1,
                  "Exactly this many pairs of processes for each case");
  command.integer("--repeats", options->repeats, 1,
                  "With --pairs, set a GPU case up this often in each process");
  command.choice<Turns>("--turns", options->turns,
                        "Take turns by rounds (the default), or with one process at a time");
  command.text("--ack", "REASON", options->ack,
               "Accept the regressions and the deliberate skips, now and from now on");
  command.flag("--across-hardware", options->across_hardware,
               "The sides are meant to be from different GPUs or processors");
  command.flag("--explain", options->explain,
               "Profile the regressed cases on both sides, and show which lines added the time");
  add_options(command, options->sampling);
  add_options(command, options->sides.shard);
  add_options(command, options->sides.store);
  add_options(command, options->sides.settings);
  add_lock_clocks(command, options->sides.settings);
  add_options(command, options->sides.project);
  add_value_options(command, options->sides.import_defaults);
  command.examples(
      "  warpwatch compare\n"
      "  warpwatch compare main HEAD --suite kernels\n"
      "  warpwatch compare old/bench new/bench --out saved.json\n"
      "  warpwatch compare --static main HEAD\n"
      "  warpwatch compare --trace 'python old.py' 'python new.py'\n"
      "  warpwatch compare main HEAD --shard 2/4 --out shards/2.json\n"
      "  warpwatch compare saved.json --format markdown\n"
      "  warpwatch compare base.json head.json --threshold 2%\n"
      "  warpwatch compare stored:release build/bench\n"
      "  warpwatch compare --self build/bench");
  command.action([options] {
    return options->machine_code ? compare_statically(*options) : compare_sides(*options);
  });
}

}  // namespace warpwatch::cli
