#include "measure/adapters/script.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/text/log.hpp"
#include "measure/conductor/socket_worker.hpp"

namespace warpwatch::adapters {
namespace {

// Read by python/warpwatch/_intercept.
constexpr const char* kJournalVariable = "WARPWATCH_JOURNAL";
constexpr const char* kOwnTimingVariable = "WARPWATCH_OWN_TIMING";
constexpr const char* kTuningVariable = "WARPWATCH_TUNING";

/// As for any worker. It ends a script that times something in an endless loop.
constexpr std::size_t kMostScriptCases = 100'000;

/// Where all the scripts of this command keep what their autotuners measured.
const std::filesystem::path& tuning_folder() {
  static const os::TempDir folder;
  return folder.path();
}

std::shared_ptr<ScriptListing> listing_in(const conductor::Program& program,
                                          const std::string& module) {
  return {program.learnt, &program.kept<std::map<std::string, ScriptListing>>()[module]};
}

bool wants_report(const conductor::Settings& settings) {
  return settings.purpose == conductor::Purpose::run && !settings.shard &&
         settings.selection.describe().empty();
}

}  // namespace

Script::Script(conductor::Session& session, const conductor::Program& program, os::Command command,
               std::string module)
    : session_(session),
      command_(std::move(command)),
      module_(std::move(module)),
      listing_(listing_in(program, module_)),
      for_one_pass_(program.for_one_pass),
      spawned_(listing_->complete ? 1 : 0) {
  command_.environment[kTuningVariable] = tuning_folder();
}

double Script::step_limit() const {
  // A short limit is meant for hung kernels, not for importing PyTorch.
  return std::max(conductor::kDefaultTimeout,
                  session_.settings.timeout.value_or(kScriptCompileSeconds));
}

void Script::spawn() {
  if (next_) return;
  next_ = std::make_unique<ScriptProcess>();
  next_->reports = ++spawned_ == 2 && !for_one_pass_ && wants_report(session_.settings);
  auto command = command_;
  command.environment[kJournalVariable] = next_->reports ? "" : journal_->folder().string();
  command.environment[kOwnTimingVariable] = listing_->own_timing ? "1" : "";
  const auto output = next_->reports ? os::Process::Output::show : session_.output();
  next_->worker = conductor::socket_workers(listing_->forks.start(session_, command, output))();
}

void Script::spawn_for_listing() {
  if (!listing_->complete) spawn();
}

std::unique_ptr<ScriptProcess> Script::take() {
  spawn();
  auto process = std::move(next_);
  if (!process->reports) process->journal_hold = journal_->hold();
  process->worker->allow(step_limit());
  process->worker->hello();
  return process;
}

void Script::run_through() {
  auto& listing = *listing_;
  listing.cases.clear();
  listing.failure.reset();
  try {
    const auto process = take();
    auto& worker = *process->worker;
    listing.device = worker.ask(protocol::FindDevice{session_.settings.device.value_or(0)});
    // The script's own set-up runs kernels.
    if (listing.device->gpu) session_.claim(*listing.device->gpu);
    for (;;) {
      worker.allow(step_limit());
      auto reached = worker.ask(protocol::Next{});
      if (!reached.at) return;
      if (listing.cases.size() == kMostScriptCases) {
        throw Error("a script has more than {} cases", kMostScriptCases);
      }
      log::show(
          {"listing", listing.cases.size(), listing.cases.size() + 1, to_string(reached.at->id)});
      listing.cases.push_back(*std::move(reached.at));
    }
  } catch (const protocol::CaseEnded& why) {
    listing.failure = why;
  }
}

void Script::list() {
  if (listing_->complete) return;
  run_through();
  if (failure() && !cases().empty() && failure()->cause != Cause::timeout) try_own_timing();
  listing_->complete = true;
  spawned_ = 1;
}

/// It may check a result that no call made, or a time. Then its own functions must do the timing
/// wherever we pass a case by.
void Script::try_own_timing() {
  auto first = *listing_;
  listing_->own_timing = true;
  spawned_ = 0;
  run_through();
  if (!failure() || cases().size() > first.cases.size()) return;
  *listing_ = std::move(first);
}

}  // namespace warpwatch::adapters
