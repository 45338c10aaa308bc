#include "measure/single/measure.hpp"

#include <algorithm>

#include "core/model/extent.hpp"
#include "core/model/warning_kinds.hpp"
#include "measure/conductor/catalog.hpp"
#include "measure/conductor/result_pool.hpp"
#include "measure/conductor/worker_suite.hpp"
#include "measure/single/mean_times.hpp"
#include "measure/sweep/sweeps.hpp"

namespace warpwatch::single {
namespace {

constexpr int kFewestLaunches = 3;
constexpr int kFewestTightRepeats = 2;  // Launches in one process, if their interval is tight.
constexpr int kMostLaunches = 30;
constexpr double kTightShare = 0.01;  // The half-width of an interval that needs no more launches.
// The default budget: about what three launches take.
constexpr double kStartingSeconds = 1.5;
constexpr double kSecondsPerCase = 0.025;

bool is_tight(const Result& result) {
  // Asking for less than CUPTI's step would keep every 1 µs kernel going.
  const double step = result.timer == Timer::cupti ? 32e-9 : 0;
  return result.interval &&
         result.interval->half_width() <= std::max(kTightShare * std::abs(result.value), step);
}

bool was_repeated(const Result& result) {
  return !result.launches.empty() && result.launches.back().process;
}

/// Whether the case has yet to have the launches that every case gets by default.
bool lacks_launches(const std::vector<Result>& results) {
  if (results.empty()) return true;
  const auto& time = results.front();
  const auto launches = std::ssize(time.launches);
  return launches < (was_repeated(time) && is_tight(time) ? kFewestTightRepeats : kFewestLaunches);
}

void launch_each(const conductor::Suites& suites, const conductor::Suite::Wanted& wanted,
                 conductor::ResultPool& pool) {
  for (const auto& suite : suites) {
    if (std::ranges::none_of(suite->cases(), wanted)) continue;
    suite->launch(wanted, [&](std::vector<Result> results) { pool.add(std::move(results)); });
  }
}

void launch_until_tight(const conductor::Session& session, const conductor::Suites& suites,
                        const std::vector<CaseId>& cases, double listed,
                        conductor::ResultPool& pool) {
  const auto loose = [&](const CaseId& id) {
    return !pool.stopped(id) && !pool.of(id).empty() && !is_tight(pool.of(id).front());
  };
  // A suite of slow cases, which has overrun the usual time already, may go a quarter further over,
  // unless its cases are repeated: fresh processes would then be most of the cost. Slow imports,
  // which come before `listed`, earn it no launches.
  const double usual = kStartingSeconds + kSecondsPerCase * static_cast<double>(cases.size());
  const bool repeated = std::ranges::all_of(
      cases, [&](const CaseId& id) { return !loose(id) || was_repeated(pool.of(id).front()); });
  const double overrun = repeated ? 0 : std::max(0.0, session.elapsed() - listed - usual);
  const double budget =
      session.settings.budget.value_or(usual + (overrun > 0 ? listed : 0) + 1.25 * overrun);
  // Until one has been timed, a launch of the loose cases is taken to cost half a full one.
  double cost = session.elapsed() / kFewestLaunches / 2;
  for (int done = kFewestLaunches; done < kMostLaunches; ++done) {
    const double before = session.elapsed();
    if (before + cost > budget || std::ranges::none_of(cases, loose)) return;
    launch_each(suites, loose, pool);
    cost = session.elapsed() - before;
  }
}

}  // namespace

Exit Measured::exit() const {
  if (interrupted) return Exit::interrupted;
  if (run.count(Status::ok) == 0) return Exit::unusable;
  return run.count(Status::failed) > 0 ? Exit::some_failed : Exit::ok;
}

Measured measure(conductor::Session& session, const conductor::Suites& suites,
                 std::optional<int> launches) {
  const auto cases = conductor::list_cases(session, suites);
  conductor::require_impls(session.settings, cases);
  const double listed = session.elapsed();
  sweep::Sweeps sweeps(session, suites, launches);
  auto singles = cases;
  std::erase_if(singles, [&](const CaseId& id) { return sweeps.has(id); });
  conductor::ResultPool pool;
  bool interrupted = false;
  try {
    const auto going = [&](const CaseId& id) {
      return !sweeps.has(id) && !pool.stopped(id) && (launches || lacks_launches(pool.of(id)));
    };
    for (const auto& suite : suites) {
      auto* const worker = dynamic_cast<conductor::WorkerSuite*>(suite.get());
      if (worker != nullptr && !launches) worker->begin_repeating();
    }
    for (int i = 0; i < launches.value_or(kFewestLaunches); ++i) launch_each(suites, going, pool);
    if (!launches) launch_until_tight(session, suites, singles, listed, pool);
    sweeps.measure();
  } catch (const os::Interrupted&) {
    interrupted = true;
  }
  sweeps.deliver(pool);
  Measured measured{session.new_run(gpu_of(suites)), interrupted};
  measured.run.results = pool.results(cases);
  add_mean_times(measured.run.results);
  if (const auto options = session.settings.describe_selection(); !options.empty()) {
    mark_selected(measured.run, options);
  }
  if (interrupted) {
    measured.run.warnings.push_back(
        {warn::kInterrupted,
         "the run was cut short, so cases are missing or have fewer launches."});
  }
  return measured;
}

}  // namespace warpwatch::single
