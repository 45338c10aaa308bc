#include "conductor/sweeps.hpp"

namespace warpwatch::conductor {

Sweeps::Sweeps(Session& session, const Suites& suites, std::optional<int> launches)
    : session_(session) {
  for (const auto& any : suites) {
    auto* const suite = dynamic_cast<WorkerSuite*>(any.get());
    if (suite == nullptr) continue;
    std::map<CaseId, std::vector<CaseId>> operations;
    for (const auto& id : suite->cases()) {
      if (suite->baseline(id).empty()) continue;
      cases_.insert(id);
      operations[without_impl(id)].push_back(id);
    }
    auto& contests = contests_.emplace_back(suite, std::list<Contest>()).second;
    for (auto& [operation, rivals] : operations) {
      contests.emplace_back(session, *suite, std::move(rivals), launches);
    }
  }
  if (cases_.empty() && !session.settings.selection.impls.empty() && !session.settings.shard) {
    throw Error("--impl: no selected benchmark has a catalog; for an axis, use --param impl=GLOB");
  }
}

bool Sweeps::launch(Contest::Need need) {
  bool any = false;
  for (auto& [suite, contests] : contests_) {
    for (auto& contest : contests) {
      if (contest.need() != need) continue;
      contest.launch();
      any = true;
    }
    suite->end();
  }
  return any;
}

void Sweeps::play() {
  const double began = session_.elapsed();
  double cost = 0;
  const auto timed = [&](Contest::Need need) {
    const double before = session_.elapsed();
    if (!launch(need)) return false;
    cost = session_.elapsed() - before;
    return true;
  };
  while (timed(Contest::Need::launch)) {
  }
  const double budget =
      session_.settings.budget.value_or(began + 1.25 * (session_.elapsed() - began) + 1);
  while (session_.elapsed() + cost <= budget && timed(Contest::Need::tighter_intervals)) {
    // A contest that has lost its anchor or its leader has begun again.
    while (launch(Contest::Need::launch)) {
    }
  }
}

void Sweeps::deliver(Tally& all) const {
  for (const auto& [suite, contests] : contests_) {
    for (const auto& contest : contests) contest.deliver(all);
  }
}

}  // namespace warpwatch::conductor
