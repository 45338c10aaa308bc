#include "measure/paired/listing.hpp"

#include <algorithm>

#include "analysis/compare/matching.hpp"

namespace warpwatch::paired {
namespace {

/// Gives the suites that have a selected case, with their names.
std::vector<std::pair<std::string, conductor::Suite*>> named(const conductor::Suites& suites) {
  std::vector<std::pair<std::string, conductor::Suite*>> all;
  for (const auto& suite : suites) {
    if (const auto cases = suite->cases(); !cases.empty())
      all.emplace_back(cases[0].suite, suite.get());
  }
  return all;
}

std::vector<conductor::WorkerSuite*> workers_of(const conductor::Suites& suites) {
  std::vector<conductor::WorkerSuite*> workers;
  for (const auto& suite : suites) {
    if (auto* worker = dynamic_cast<conductor::WorkerSuite*>(suite.get()))
      workers.push_back(worker);
  }
  return workers;
}

}  // namespace

Both<std::vector<CaseId>> list_sides(const conductor::Session& session,
                                     const Both<const conductor::Suites*>& suites, bool together) {
  const Both<std::vector<conductor::WorkerSuite*>> workers{workers_of(*suites[0]),
                                                           workers_of(*suites[1])};
  try {
    for (std::size_t i = 0; together && i < std::min(workers[0].size(), workers[1].size()); ++i) {
      workers[1][i]->spawn();
      for (const auto& side : workers) side[i]->cases();
    }
    for (const auto* side : suites) {
      for (const auto& suite : *side) suite->cases();
    }
  } catch (const Error&) {
    if (workers[0].empty() || workers[1].empty()) throw;
    // They may not fit together. A failure of their own comes again.
    for (const std::size_t side : {0, 1}) {
      for (auto* other : workers[1 - side]) other->end();
      for (const auto& suite : *suites[side]) suite->cases();
    }
  }
  return {conductor::list_cases(session, *suites[0]), conductor::list_cases(session, *suites[1])};
}

std::vector<Both<conductor::Suite*>> match_suites(const conductor::Suites& base,
                                                  const conductor::Suites& head) {
  auto waiting = named(base);
  const auto heads = named(head);
  if (waiting.size() == 1 && heads.size() == 1) return {{waiting[0].second, heads[0].second}};
  std::vector<Both<conductor::Suite*>> all;
  for (const auto& [name, suite] : heads) {
    const auto found = std::ranges::find(waiting, name, &decltype(waiting)::value_type::first);
    all.push_back({found == waiting.end() ? nullptr : found->second, suite});
    if (found != waiting.end()) waiting.erase(found);
  }
  for (const auto& [name, suite] : waiting) all.push_back({suite, nullptr});
  return all;
}

bool have_something_in_common(const std::vector<CasePair*>& case_pairs) {
  std::set<std::string> names;
  for (const auto* case_pair : case_pairs) names.insert(case_pair->id().name);
  const auto is_listed = [&](const CaseId& module) { return names.contains(module.name); };
  return std::ranges::any_of(case_pairs, [&](const CasePair* case_pair) {
    return (case_pair->ids[0] && case_pair->ids[1]) ||
           std::ranges::any_of(compare::modules_of(case_pair->id()), is_listed);
  });
}

}  // namespace warpwatch::paired
