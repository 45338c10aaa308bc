#include "cli/revision_sides.hpp"

#include "revisions/endpoints.hpp"
#include "revisions/workshop.hpp"

namespace warpwatch::cli {
namespace {

using revisions::Role;
using SharedWorkshop = std::shared_ptr<const revisions::Workshop>;

constexpr const char* kWorkingTree = "working tree";

SharedWorkshop open_workshop(const revisions::Project& project, const SideOptions& options) {
  os::catch_interrupts();
  return std::make_shared<revisions::Workshop>(project, options.settings.verbose);
}

/// The side holds the workshop, so that no other command rebuilds what it is measuring.
Side built_side(std::string label, const SharedWorkshop& workshop,
                const revisions::Revision& revision, const SideOptions& options) {
  return {.label = std::move(label),
          .make_suites = [workshop, programs = revision.programs](
                             conductor::Session& session) { return open_all(session, programs); },
          .annotate = [origin = revision.origin](
                          Run& own, const Run&) { revisions::copy_origin(origin, own); },
          .targets = targets_of(revision.programs, options.settings)};
}

duel::Plan plan_for(const revisions::Project& project, const revisions::Revision& head) {
  return {.thresholds = plan_of(project.config()).thresholds, .by_launches = head.by_launches()};
}

Sides against_itself(const revisions::Project& project, const SideOptions& options) {
  const auto workshop = open_workshop(project, options);
  const auto& words = options.words;
  const auto revision =
      words.empty() ? workshop->build_working_tree(Role::head)
                    : workshop->build(Role::head, project.repository().commit(words[0]).hash);
  const auto side =
      built_side(words.empty() ? kWorkingTree : words[0], workshop, revision, options);
  return {side, side, plan_for(project, revision)};
}

Sides against_base(const revisions::Project& project, const SideOptions& options) {
  const auto& repository = project.repository();
  const auto& words = options.words;
  const auto ends = words.size() == 2
                        ? revisions::named_endpoints(repository, words[0], words[1])
                        : revisions::working_endpoints(
                              repository, words.empty() ? project.config().branch : words[0]);
  const auto workshop = open_workshop(project, options);
  // Head first: it is the likelier not to build, and the user may go on editing.
  const auto head = ends.head ? workshop->build(Role::head, *ends.head)
                              : workshop->build_working_tree(Role::head);
  auto base = workshop->build(Role::base, ends.base);
  base.name_after(head.programs);

  Sides sides{built_side(ends.head ? words[0] : "merge base", workshop, base, options),
              built_side(ends.head ? words[1] : kWorkingTree, workshop, head, options),
              plan_for(project, head)};
  // One shard's kernels may well be the same.
  const bool edited =
      options.shard.is_whole() && revisions::gpu_sources_differ(project, base, head);
  sides.head.annotate = [=, stamp = sides.head.annotate](Run& own, const Run& other) {
    stamp(own, other);
    own.warnings.insert(own.warnings.end(), ends.warnings.begin(), ends.warnings.end());
    if (!edited || !compare::same_machine_code(other, own)) return;
    own.warnings.push_back(revisions::same_code_warning());
  };
  return sides;
}

}  // namespace

bool is_revision(const std::string& word) {
  const auto repository = git::Repository::discover();
  return repository && repository->resolve(word);
}

std::optional<Sides> revision_sides(const SideOptions& options) {
  const auto& words = options.words;
  // So `main HEAD` are revisions even beside a program named main.
  const auto is_path = [](const std::string& word) { return access(word.c_str(), F_OK) == 0; };
  if (words.size() > (options.self ? 1 : 2) ||
      (!words.empty() && std::ranges::all_of(words, is_path)) ||
      !std::ranges::all_of(words, is_revision)) {
    return std::nullopt;
  }
  const revisions::Project project(options.project);
  return options.self ? against_itself(project, options) : against_base(project, options);
}

std::optional<Side> revision_side(const std::string& word, const SideOptions& options) {
  if (!is_revision(word)) return std::nullopt;
  const revisions::Project project(options.project);
  const auto workshop = open_workshop(project, options);
  return built_side(word, workshop,
                    workshop->build(Role::head, project.repository().commit(word).hash), options);
}

Error unknown_side(const std::string& word) {
  const auto repository = git::Repository::discover();
  if (const auto dots = word.find("..");
      dots != std::string::npos && is_revision(word.substr(0, dots))) {
    return Error("{}: name the two revisions apart, as in `compare main HEAD`", word);
  }
  return Error("{}: no such program, file, folder or revision{}", word,
               repository ? revisions::shallow_advice(*repository) : "");
}

}  // namespace warpwatch::cli
