#include "revisions/backfill.hpp"

#include "adapters/device.hpp"
#include "os/files.hpp"
#include "report/run_report.hpp"
#include "revisions/endpoints.hpp"
#include "revisions/workshop.hpp"
#include "shards/shard.hpp"
#include "store/store.hpp"

namespace warpwatch::revisions {
namespace {

using Tags = std::map<std::string, std::string>;

/// The stored runs that make measuring a commit again needless.
class Record {
 public:
  Record(const store::Location& location, const conductor::Settings& settings, const Tags& tags) {
    if (!location.exists()) return;
    store_.emplace(location, store::Store::Open::or_create);
    // A program that was built without CUDA names this machine without its GPU.
    const conductor::Session session(settings);
    const std::set machines{
        session.new_run(std::nullopt).machine.name,
        session.new_run(adapters::find_gpu(settings.device.value_or(0))).machine.name};
    for (auto& entry : store_->entries()) {
      const auto& run = entry.header;
      if (machines.contains(run.machine.name) && !run.dirty && !run.pull_request &&
          !shards::Shard::of(run) &&
          std::ranges::count(run.warnings, "interrupted", &Warning::kind) == 0 &&
          std::ranges::includes(run.tags, tags) &&
          run.tags.contains(kSelectionTag) == tags.contains(kSelectionTag)) {
        entries_.emplace(run.commit, entry);
      }
    }
  }

  [[nodiscard]] bool covers(const std::string& commit, std::vector<config::Suite> suites) const {
    const auto [first, last] = entries_.equal_range(commit);
    for (auto entry = first; entry != last; ++entry) {
      const auto run = store_->load(entry->second);
      // It had the same filters, which may leave a suite with no case.
      if (run.tags.contains(kSelectionTag)) return true;
      std::erase_if(suites, [&](const config::Suite& suite) {
        return std::ranges::any_of(run.results, [&](const Result& result) {
          return (result.id.suite + '/').starts_with(suite.name + '/');
        });
      });
    }
    return first != last && suites.empty();
  }

 private:
  std::optional<store::Store> store_;
  std::multimap<std::string, store::Entry> entries_;
};

conductor::Measured measure_commit(const Workshop& workshop, const std::string& commit,
                                   const conductor::RunCommand& command) {
  const auto revision = workshop.build(Role::head, commit);
  conductor::Session session(command.settings);
  auto measured = measure(session, open_all(session, revision.programs), command.launches);
  copy_origin(revision.origin, measured.run);
  if (measured.run.count(Status::ok) > 0) return measured;
  if (measured.interrupted) throw os::Interrupted();
  throw Error("no case was measured: {}", fmt::join(report::notes(measured.run), "; "));
}

}  // namespace

Exit backfill(const Project& project, const std::string& range,
              const conductor::RunCommand& command, const store::Location& location,
              const Tags& tags) {
  const auto commits = commit_range(project.repository(), range);
  if (!command.out.empty()) os::require_writable(command.out);
  const Workshop workshop(project, command.settings.verbose);
  const Record record(location, command.settings, tags);
  const report::Progress messages;
  std::vector<Run> runs;
  std::size_t known = 0;
  std::size_t left_out = 0;
  auto exit = Exit::ok;
  for (const auto& commit : commits) {
    try {
      if (record.covers(commit.hash, project.chosen(project.config_at(commit.hash)))) {
        ++known;
        continue;
      }
      messages.say(fmt::format("commit {} of {}: {} {}", known + left_out + runs.size() + 1,
                               commits.size(), short_hash(commit.hash), commit.subject));
      auto measured = measure_commit(workshop, commit.hash, command);
      for (const auto& [key, value] : tags) measured.run.tags[key] = value;
      store::Store(location, store::Store::Open::or_create).add(runs.emplace_back(measured.run));
      exit = std::max(exit, measured.exit());
    } catch (const os::Interrupted&) {
      exit = Exit::interrupted;
    } catch (const store::Failure& failure) {
      messages.say(failure.what());
      exit = std::max(exit, Exit::some_failed);
      break;
    } catch (const Error& error) {
      fmt::print(stderr, "warpwatch: left out {}: {}\n", short_hash(commit.hash), error.what());
      ++left_out;
      exit = Exit::some_failed;
    }
    if (exit == Exit::interrupted) break;
  }
  messages.say(fmt::format("of {} commits, {} were measured, {} were in the store, and {} left out",
                           commits.size(), runs.size(), known, left_out));
  if (runs.empty()) return known > 0 || exit == Exit::interrupted ? exit : Exit::unusable;
  os::print(report::render(runs, command.format));
  if (!command.out.empty()) os::write_file(command.out, report::render(runs, Format::json));
  return exit;
}

}  // namespace warpwatch::revisions
