#include <algorithm>
#include <numeric>

#include "analysis/compare/report_data.hpp"
#include "analysis/history/acks.hpp"
#include "analysis/history/noise.hpp"
#include "core/model/setup.hpp"
#include "core/model/warning_kinds.hpp"
#include "publish/dashboard/documents.hpp"

namespace warpwatch::dashboard {
namespace {

/// What a static site's comparisons may add up to. Each counts as no fewer than kLeastCost.
constexpr std::size_t kMostComparedRows = 6000;
constexpr std::size_t kLeastCost = 40;

/// The host's runs of a commit as one. Of repeats, the middle one stands for all, with their
/// median.
Run side_of(const HistoryIndex& indexed, const Host& host, std::size_t position,
            const store::RunSource& store) {
  std::vector<std::vector<Result>> repeats;
  std::map<SeriesKey, std::size_t> places;
  std::set<CaseId> passed;
  const auto& runs = host.runs.at(position);
  Run side = indexed.history.header(runs.back());
  side.pairing.clear();
  for (const auto run : runs) {
    for (auto& result : store.load(indexed.history.stored.runs[run]).results) {
      if (const auto* series_status = indexed.find(series_of(side.machine, result))) {
        // It may have had other arguments, or an older name of its suite.
        if (result.status == Status::ok && series_status->point_in(run) == nullptr) continue;
        result.id = series_status->key().id;
      }
      const auto key = series_of(side.machine, result);
      if (!indexed.shows(key)) continue;
      if (result.status == Status::ok) passed.insert(key.id);
      const auto [place, fresh] = places.try_emplace(key, repeats.size());
      (fresh ? repeats.emplace_back() : repeats[place->second]).push_back(std::move(result));
    }
  }
  for (auto& results : repeats) {
    const auto stopped = std::ranges::partition(
        results, [](const Result& result) { return result.status == Status::ok; });
    const auto ok = std::span(results.begin(), stopped.begin());
    if (ok.empty()) {
      if (runs.size() == 1 || !passed.contains(results[0].id)) side.results.push_back(results[0]);
      continue;
    }
    std::ranges::sort(ok, {}, &Result::value);
    const double median = std::midpoint(ok[(ok.size() - 1) / 2].value, ok[ok.size() / 2].value);
    side.results.emplace_back(std::move(ok[ok.size() / 2])).value = median;
  }
  return side;
}

/// A suite that was not run at one of the commits has not been added or removed.
void keep_shared_suites(Run& base, Run& head) {
  std::map<std::string, int> sides;
  for (const auto& result : base.results) sides[result.id.suite] |= 1;
  for (const auto& result : head.results) sides[result.id.suite] |= 2;
  if (std::ranges::none_of(sides, [](const auto& suite) { return suite.second == 3; })) return;
  for (auto* run : {&base, &head}) {
    std::erase_if(run->results, [&](const Result& result) { return sides[result.id.suite] != 3; });
  }
  for (const auto& [suite, side] : sides) {
    if (side == 3) continue;
    head.warnings.push_back(
        {warn::kOneSided, fmt::format("the suite \"{}\" is left out, since it was run only in {}",
                                      suite, side == 1 ? "base" : "head")});
  }
}

std::map<SeriesKey, const Result*> by_series(const Run& run) {
  std::map<SeriesKey, const Result*> results;
  for (const auto& result : run.results) results[series_of(run.machine, result)] = &result;
  return results;
}

}  // namespace

Object comparison_document(const HistoryIndex& indexed, const Pairing& pairing,
                           const store::RunSource& store) {
  auto base = side_of(indexed, *pairing.host, pairing.base, store);
  auto head = side_of(indexed, *pairing.host, pairing.head, store);
  keep_shared_suites(base, head);
  for (auto& result : base.results) {
    if (const auto* series_status = indexed.find(series_of(base.machine, result))) {
      result.noise = history::noise_of(indexed.history, *series_status->series,
                                       series_status->steps(), head.commit);
    }
    if (measured_by_warpwatch(base) != measured_by_warpwatch(head))
      result.noise = history::across_tools(result.noise);
  }
  compare::Comparison comparison;
  try {
    comparison = compare::compare(base, head, {indexed.thresholds});
  } catch (const Error& error) {
    return {{"error", error.what()}};
  }
  history::apply_acks(comparison, base, head, indexed.history.stored.acks, std::nullopt);

  auto json = Object::parse(compare::render_json(comparison));
  const auto before = by_series(base);
  const auto after = by_series(head);
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const auto& row = comparison.rows[i];
    const SeriesKey key{row.id,    row.metric, row.unit, pairing.host->name, pairing.host->gpu,
                        row.timer, row.cache};
    auto& listed = json["cases"][i];
    listed.update(case_json(indexed, row.id, nullptr));
    if (const auto* series_status = indexed.find(key)) listed["series"] = series_status->id;
    const bool changed = is_change(row.verdict);
    if (changed && before.contains(key) && after.contains(key)) {
      listed["samples"] =
          Object::array({samples_json(*before.at(key)), samples_json(*after.at(key))});
    }
  }
  return json;
}

std::vector<Pairing> likely_pairings(const HistoryIndex& indexed) {
  std::vector<Pairing> chosen;
  std::set<std::tuple<const Host*, std::size_t, std::size_t>> seen;
  for (const auto& [key, host] : indexed.hosts) {
    const auto* const here = &host;
    const auto cost = std::max(kLeastCost, host.statuses.size());
    auto room = std::max<std::size_t>(2, kMostComparedRows / indexed.hosts.size() / cost);
    const auto offer = [&](std::size_t base, std::size_t head) {
      if (room == 0 || base >= head || !here->runs.contains(base) || !here->runs.contains(head)) {
        return;
      }
      if (!seen.emplace(here, base, head).second) return;
      chosen.push_back({here, base, head});
      --room;
    };
    std::vector<std::size_t> positions;  // The newest first, as are the releases.
    std::vector<std::size_t> releases;
    for (const auto& [position, runs] : host.runs) {
      positions.push_back(position);
      if (!indexed.history.commit_order.commits[position].releases.empty())
        releases.push_back(position);
    }
    std::ranges::reverse(positions);
    std::ranges::reverse(releases);
    if (positions.size() > 1) offer(positions[1], positions[0]);
    for (std::size_t i = 0; i < releases.size(); ++i) {
      offer(releases[i], positions[0]);
      if (i > 0) offer(releases[i], releases[i - 1]);
    }
    const auto& findings = indexed.findings.findings;
    for (auto i = findings.size(); i-- > 0;) offer(findings[i].since, findings[i].position);
    for (const auto* list : {&releases, &positions}) {
      for (std::size_t base = 1; base < list->size() && room > 0; ++base) {
        for (std::size_t head = 0; head < base; ++head) offer((*list)[base], (*list)[head]);
      }
    }
  }
  return chosen;
}

}  // namespace warpwatch::dashboard
