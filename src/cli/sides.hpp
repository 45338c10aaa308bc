#pragma once

#include "compare/comparison.hpp"
#include "conductor/run_command.hpp"
#include "config/config.hpp"
#include "duel/duel.hpp"
#include "formats/formats.hpp"
#include "profile/cases.hpp"
#include "recording/orders.hpp"
#include "revisions/project.hpp"
#include "shards/shard.hpp"
#include "store/location.hpp"

namespace warpwatch::cli {

/// One side of a comparison: results that exist, or suites to measure.
struct Side {
  std::string label;       ///< For the report.
  std::optional<Run> run;  ///< Absent until it has been measured.
  /// Any building is over by now, so that it doesn't count toward --budget.
  conductor::RunCommand::MakeSuites make_suites;
  /// Adds what the side knows, such as its commit or a warning, once both sides have their runs.
  std::function<void(Run& own, const Run& other)> annotate;
  std::optional<os::Command> traced;     ///< The command, if it is an unmodified one.
  std::vector<std::string> damaged;      ///< A message for each file that was left out.
  std::vector<profile::Target> targets;  ///< The programs of its suites, for --explain.
};

struct Sides {
  Side base;
  Side head;
  duel::Plan plan;  ///< From warpwatch.toml or a saved comparison, before the command line.
};

/// What the command line says of the sides.
struct SideOptions {
  std::vector<std::string> words;
  bool self = false;
  bool trace = false;  ///< Commands know nothing of warpwatch, and their kernels are the cases.
  Graphs graphs = Graphs::whole;
  conductor::Settings settings;
  shards::Shard shard;
  formats::Supplied supplied;
  revisions::ProjectOptions project;
  store::Location store;
};

/// By its first bytes, since on some disks every file may be executed.
bool is_program_file(const std::string& path);
bool names_a_path(const std::string& word);

using revisions::plan_of;

/// Works out what each word names, and reads or builds it.
Sides resolve_sides(const SideOptions& options);

}  // namespace warpwatch::cli
