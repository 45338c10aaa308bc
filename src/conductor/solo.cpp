#include "conductor/solo.hpp"

#include <algorithm>

#include "conductor/catalog.hpp"
#include "conductor/sweeps.hpp"
#include "conductor/tally.hpp"

namespace warpwatch::conductor {
namespace {

constexpr int kFewestLaunches = 3;
constexpr int kMostLaunches = 30;

bool is_tight(const Result& result) {
  // Asking for less than CUPTI's step would keep every 1 µs kernel going.
  const double step = result.timer == name_of(Timer::cupti) ? 32e-9 : 0;
  return result.interval &&
         result.interval->half_width() <= std::max(0.01 * std::abs(result.value), step);
}

void launch_each(const Suites& suites, const Suite::Wanted& wanted, Tally& tally) {
  for (const auto& suite : suites) {
    if (std::ranges::none_of(suite->cases(), wanted)) continue;
    suite->launch(wanted, [&](std::vector<Result> results) { tally.add(std::move(results)); });
  }
}

void launch_until_tight(const Session& session, const Suites& suites,
                        const std::vector<CaseId>& cases, Tally& tally) {
  const auto loose = [&](const CaseId& id) {
    return !tally.stopped(id) && !tally.of(id).empty() && !is_tight(tally.of(id).front());
  };
  // A suite of slow cases, which has overrun the usual time already, may go a quarter further over.
  const double usual = 2 + 0.06 * static_cast<double>(cases.size());
  const double budget =
      session.settings.budget.value_or(usual + 1.25 * std::max(0.0, session.elapsed() - usual));
  // Until one has been timed, a launch of the loose cases is taken to cost half a full one.
  double cost = session.elapsed() / kFewestLaunches / 2;
  for (int done = kFewestLaunches; done < kMostLaunches; ++done) {
    const double before = session.elapsed();
    if (before + cost > budget || std::ranges::none_of(cases, loose)) return;
    launch_each(suites, loose, tally);
    cost = session.elapsed() - before;
  }
}

}  // namespace

std::vector<CaseId> list_cases(const Session& session, const Suites& suites) {
  std::vector<CaseId> all;
  std::set<CaseId> seen;
  for (const auto& suite : suites) {
    for (auto& id : suite->cases()) {
      if (!seen.insert(id).second) {
        throw Error("two programs give the case {}; rename one of them", to_string(id));
      }
      all.push_back(std::move(id));
    }
  }
  if (!all.empty()) return all;
  const auto filters = session.settings.selection.describe();
  if (filters.empty()) throw Error("there are no benchmarks; add one with WARPWATCH(function)");
  throw Error("no case matches {}; `warpwatch run --list` shows them all", filters);
}

Exit Measured::exit() const {
  if (interrupted) return Exit::interrupted;
  if (run.count(Status::ok) == 0) return Exit::unusable;
  return run.count(Status::failed) > 0 ? Exit::some_failed : Exit::ok;
}

Measured measure(Session& session, const Suites& suites, std::optional<int> launches) {
  const auto cases = list_cases(session, suites);
  require_impls(session.settings, cases);
  Sweeps sweeps(session, suites, launches);
  auto singles = cases;
  std::erase_if(singles, [&](const CaseId& id) { return sweeps.has(id); });
  Tally tally;
  bool interrupted = false;
  try {
    const auto going = [&](const CaseId& id) { return !sweeps.has(id) && !tally.stopped(id); };
    for (int i = 0; i < launches.value_or(kFewestLaunches); ++i) launch_each(suites, going, tally);
    if (!launches) launch_until_tight(session, suites, singles, tally);
    sweeps.play();
  } catch (const os::Interrupted&) {
    interrupted = true;
  }
  sweeps.deliver(tally);
  std::optional<Gpu> gpu;
  for (const auto& suite : suites) gpu = gpu ? gpu : suite->gpu();
  Measured measured{session.new_run(gpu), interrupted};
  measured.run.results = tally.results(cases);
  if (interrupted) {
    measured.run.warnings.push_back(
        {"interrupted", "the run was cut short, so cases are missing or have fewer launches."});
  }
  return measured;
}

}  // namespace warpwatch::conductor
