#include "cli/commands/compare_static.hpp"

#include "analysis/machine_code/report.hpp"
#include "cli/args/terminal.hpp"
#include "cli/commands/revision_sides.hpp"
#include "core/text/log.hpp"
#include "project/revisions/machine_code.hpp"

namespace warpwatch::cli {
namespace {

machine_code::Changes changes_between_paths(const SideOptions& options) {
  const auto& [base, head] = std::tie(options.words[0], options.words[1]);
  const auto read = [&](const std::string& path) {
    return machine_code::inspect({path}, options.settings.selection);
  };
  const auto before = read(base);
  const auto after = read(head);
  auto changes =
      machine_code::compare_builds(before, after, before.is_one_suite() && after.is_one_suite());
  changes.base_label = base;
  changes.head_label = head;
  return changes;
}

machine_code::Changes changes_between_revisions(const SideOptions& options) {
  auto project = options.project;
  project.purpose = config::Purpose::machine_code;
  const auto built = build_both(revisions::Project(project), options);
  const auto& selection = options.settings.selection;
  auto changes = machine_code::compare_builds(revisions::inspect(built.base, selection),
                                              revisions::inspect(built.head, selection), false);
  changes.base_label =
      fmt::format("{} ({})", built.base_label, short_hash(built.base.origin.commit));
  changes.head_label =
      fmt::format("{} ({})", built.head_label, short_hash(built.head.origin.commit));
  for (const auto& warning : built.warnings) changes.notes.push_back(warning.line());
  return changes;
}

}  // namespace

Exit compare_machine_code(const SideOptions& options, Format format) {
  const auto& words = options.words;
  const bool paths = words.size() == 2 && std::ranges::all_of(words, names_a_path);
  if (!paths && (words.size() > 2 || !std::ranges::all_of(words, is_revision))) {
    for (const auto& word : words) {
      if (!names_a_path(word) && !is_revision(word)) throw unknown_side(word);
    }
    throw Error("--static takes two paths, or revisions alone");
  }
  const auto changes = paths ? changes_between_paths(options) : changes_between_revisions(options);
  print(machine_code::render(changes, format));
  if (format == Format::json || format == Format::csv) {
    for (const auto& problem : changes.problems) log::say("left out " + problem);
  }
  return changes.exit();
}

}  // namespace warpwatch::cli
