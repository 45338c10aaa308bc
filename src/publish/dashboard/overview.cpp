#include <algorithm>
#include <cmath>

#include "core/text/table.hpp"
#include "publish/dashboard/documents.hpp"
#include "publish/dashboard/explainer.hpp"

namespace warpwatch::dashboard {
namespace {

constexpr std::size_t kMostGroups = 20;
constexpr std::size_t kMostRows = 5;  ///< Of one group.
constexpr std::size_t kLongestReason = 1000;

double size_of(const history::LevelShift& shift) {
  return std::abs(shift.change().value_or(INFINITY));
}

/// How many there are, and the first of them as `describe` gives them.
template <class Items, class Describe>
Object first_of(const Items& items, std::size_t most, const Describe& describe) {
  auto shown = Object::array();
  for (const auto& item : items) {
    if (shown.size() == most) break;
    shown.push_back(describe(item));
  }
  return {{"count", items.size()}, {"shown", std::move(shown)}};
}

using Changes = std::vector<const history::Change*>;

/// The regressions that last, by commit. The commit with the worst comes first.
Object open_json(const HistoryIndex& indexed, const store::RunSource& store) {
  std::vector<std::pair<const history::CommitChanges*, Changes>> groups;
  std::set<std::size_t> series;
  std::set<std::size_t> confirmed;
  for (const auto& finding : indexed.findings.findings) {
    Changes open;
    for (const auto& change : finding.changes) {
      if (!indexed.series_status(change).is_open_regression(change)) continue;
      open.push_back(&change);
      series.insert(change.series);
      if (change.confirmed) confirmed.insert(change.series);
    }
    if (!open.empty()) groups.emplace_back(&finding, std::move(open));
  }
  std::ranges::stable_sort(groups, std::greater{},
                           [](const auto& group) { return size_of(*group.second.front()); });
  auto json = first_of(groups, kMostGroups, [&](const auto& group) {
    Explainer explainer(indexed, store);
    auto finding = finding_json(indexed, *group.first);
    finding["changes"] = first_of(group.second, kMostRows, [&](const history::Change* change) {
      auto row = change_json(indexed, *change);
      if (auto more = explainer.explain(*change); more.contains("why")) {
        row["why"]["summary"] = more["why"]["summary"];
      }
      return row;
    });
    return finding;
  });
  json["series"] = series.size();
  json["confirmed"] = confirmed.size();
  return json;
}

/// The newest first.
Object methods_json(const HistoryIndex& indexed) {
  std::vector<const history::MethodChanges*> groups;
  for (const auto& group : indexed.findings.method_changes) groups.insert(groups.begin(), &group);
  return first_of(groups, kMostRows, [&](const history::MethodChanges* group) {
    const auto row = [&](const history::MethodChange& change) {
      return shift_json(indexed, change);
    };
    return Object{{"commit", commit_json(indexed, group->position)},
                  {"differences", group->differences()},
                  {"changes", first_of(group->changes, kMostRows, row)}};
  });
}

Object drifts_json(const HistoryIndex& indexed) {
  std::vector<const history::LevelShift*> drifts;
  for (const auto& drift : indexed.findings.drifts) {
    const auto& series_status = indexed.series_status(drift);
    if (drift.verdict == Verdict::regressed && !series_status.dropped &&
        !series_status.undid(drift)) {
      drifts.push_back(&drift);
    }
  }
  std::ranges::stable_sort(drifts, std::greater{}, [](const auto* one) { return size_of(*one); });
  return first_of(drifts, kMostGroups,
                  [&](const history::LevelShift* drift) { return shift_json(indexed, *drift); });
}

Object failures_json(const HistoryIndex& indexed) {
  std::vector<const FailedCase*> failures;
  for (const auto& failed_case : indexed.failed_cases) {
    if (failed_case.status == Status::failed) failures.push_back(&failed_case);
  }
  std::ranges::stable_sort(failures, std::greater{}, [&](const FailedCase* failed_case) {
    return std::tuple(indexed.position_of(failed_case->run), failed_case->before != nullptr,
                      failed_case->run);
  });
  return first_of(failures, kMostGroups * kMostRows, [&](const FailedCase* failed_case) {
    auto json = case_json(indexed, failed_case->key.id, failed_case->host);
    json["reason"] = text::shorten(failed_case->reason, kLongestReason);
    json["commit"] = commit_json(indexed, indexed.position_of(failed_case->run));
    if (failed_case->before != nullptr) {
      json["series"] = failed_case->before->id;
      json["passed"] = commit_json(indexed, failed_case->before->last().position);
    }
    return json;
  });
}

/// By the commit that they last reported at, the newest first.
Object silent_json(const HistoryIndex& indexed) {
  std::map<std::size_t, std::vector<const SeriesStatus*>, std::greater<>> groups;
  std::size_t series = 0;
  for (const auto& series_status : indexed.statuses) {
    if (series_status.state != State::silent) continue;
    groups[series_status.last().position].push_back(&series_status);
    ++series;
  }
  auto json = first_of(groups, kMostGroups, [&](const auto& group) {
    const auto name = [&](const SeriesStatus* series_status) {
      return series_json(indexed, *series_status);
    };
    return Object{{"commit", commit_json(indexed, group.first)},
                  {"series", first_of(group.second, kMostRows, name)}};
  });
  json["series"] = series;
  return json;
}

}  // namespace

Object overview_document(const HistoryIndex& indexed, const About& about,
                         const store::RunSource& store) {
  Object json{{"title", about.title},
              {"commit_url", about.commit_url},
              {"notes", indexed.history.commit_order.notes},
              {"series", indexed.statuses.size()},
              {"commits", indexed.commit_ids.size()},
              {"machines", indexed.hosts.size()},
              {"open", open_json(indexed, store)},
              {"drifts", drifts_json(indexed)},
              {"methods", methods_json(indexed)},
              {"failures", failures_json(indexed)},
              {"silent", silent_json(indexed)}};
  if (!indexed.commit_ids.empty()) {
    json["latest"] = commit_json(indexed, indexed.commit_ids.rbegin()->first);
  }
  return json;
}

}  // namespace warpwatch::dashboard
