#include "adapters/suites.hpp"
#include "cli/clocks.hpp"
#include "cli/commands.hpp"
#include "model/run_json.hpp"
#include "os/files.hpp"
#include "revisions/backfill.hpp"
#include "revisions/workshop.hpp"
#include "shards/deal.hpp"
#include "store/store.hpp"

namespace warpwatch::cli {
namespace {

struct RunOptions {
  std::vector<std::string> programs;
  conductor::RunCommand run;
  revisions::ProjectOptions project;
  formats::Supplied supplied;
  std::string commits;
  shards::Shard shard;
  std::map<std::string, std::string> tags;
  store::Location store;
  bool no_record = false;
};

std::map<std::string, std::string> run_tags(const RunOptions& options) {
  auto tags = options.tags;
  const auto& settings = options.run.settings;
  std::vector<std::string> words;
  if (const auto filters = settings.selection.describe(); !filters.empty()) words = {filters};
  if (settings.timer) words.push_back("--timer " + name_of(*settings.timer));
  if (settings.cache) words.push_back("--cache " + name_of(*settings.cache));
  if (!words.empty()) {
    for (const auto& suite : options.project.suites) words.push_back("--suite " + suite);
    tags[revisions::kSelectionTag] = fmt::to_string(fmt::join(words, " "));
  }
  return tags;
}

conductor::RunCommand::MakeSuites named_suites(const RunOptions& options) {
  return [&](conductor::Session& session) {
    conductor::Suites suites;
    for (const auto& text : options.programs) {
      const auto program = conductor::program_from(text, session.settings.arguments);
      suites.push_back(adapters::open_suite(session, program, options.supplied));
    }
    return suites;
  };
}

/// Builds them in the checkout, as the user would.
conductor::RunCommand::MakeSuites configured_suites(const RunOptions& options) {
  const revisions::Project project(options.project);
  const os::FileLock one_build(canonical(project.config().path), [] {
    report::Progress().say("waiting for another warpwatch to finish building");
  });
  const auto programs =
      revisions::build(project.chosen(project.config()),
                       {"the working tree", project.folder(), {}, options.run.settings.verbose});
  return [programs](conductor::Session& session) { return open_all(session, programs); };
}

Exit run_now(const RunOptions& options) {
  Run origin;
  if (const auto repository = git::Repository::discover()) repository->stamp(origin);
  for (const auto& [key, value] : run_tags(options)) origin.tags[key] = value;
  options.shard.label(origin);
  const bool record = !options.no_record && !options.run.list;
  const auto open_store = [&] {
    return store::Store(options.store, store::Store::Open::or_create);
  };
  // A damaged store is found before the work, and none is made unless there is a run to put in it.
  if (record && options.store.exists()) open_store();
  const auto suites = options.programs.empty() ? configured_suites(options) : named_suites(options);
  auto command = options.run;
  const auto own = shards::deal(options.shard, command.settings, suites);
  if (!own) {
    // Without its file, the shard would be taken for a lost one.
    if (!command.out.empty()) os::write_file(command.out, to_json_line(origin) + '\n');
    return Exit::ok;
  }
  command.settings = *own;
  return command.execute(suites, [&](conductor::Measured& measured) {
    revisions::copy_origin(origin, measured.run);
    if (record) open_store().add(measured.run);
  });
}

Exit run_programs(const RunOptions& options) {
  const bool of_project = !options.commits.empty() || !options.project.suites.empty() ||
                          !options.project.config.empty();
  if (of_project && !options.programs.empty()) {
    throw Error("--suite, --config and --commits run what warpwatch.toml says; name no program");
  }
  os::catch_interrupts();
  if (options.commits.empty()) return run_now(options);
  if (options.no_record || options.run.list || !options.shard.is_whole()) {
    throw Error(
        "--commits fills the store with whole runs, so it takes no --no-record, --list or --shard");
  }
  return revisions::backfill(revisions::Project(options.project), options.commits, options.run,
                             options.store, run_tags(options));
}

}  // namespace

void add_run(CommandLine& program) {
  const auto options = std::make_shared<RunOptions>();
  auto command = program.command("run", "Measure benchmarks, print the results and record them");
  command.list("programs", "PROGRAM", options->programs,
               "A benchmark program, or a quoted command (default: the suites of warpwatch.toml)");
  options->run.add_to(command);
  add_lock_clocks(command, options->run.settings);
  options->project.add_to(command);
  command.text("--commits", "A..B", options->commits,
               "Build and record each of these commits that the store lacks");
  options->shard.add_to(command);
  command.assignments("--tag", options->tags, "Label the run");
  options->store.add_to(command);
  command.flag("--no-record", options->no_record, "Leave the store alone");
  formats::add_value_options(command, options->supplied);
  command.examples(
      "  warpwatch run\n"
      "  warpwatch run build/bench --filter 'copy*' --param kib=4 --out copy.json\n"
      "  warpwatch run build/bench -- --the-programs-own-option\n"
      "  warpwatch run './bench --json {out}'\n"
      "  warpwatch run --shard 2/4 --out shards/2.json\n"
      "  warpwatch run --suite kernels --commits v1.0..main");
  command.action([options] { return run_programs(*options); });
}

}  // namespace warpwatch::cli
