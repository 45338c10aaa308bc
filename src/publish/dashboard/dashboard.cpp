#include "publish/dashboard/dashboard.hpp"

#include <algorithm>

#include "core/model/strings.hpp"
#include "publish/dashboard/documents.hpp"

namespace warpwatch::dashboard {
namespace {

std::string document_name(const HistoryIndex& indexed, const Pairing& pairing) {
  return fmt::format("compare/{}-{}-{}", pairing.host->id, indexed.commit_ids.at(pairing.base),
                     indexed.commit_ids.at(pairing.head));
}

std::optional<std::size_t> position_named(const HistoryIndex& indexed, std::string_view id) {
  const auto found = indexed.positions_by_id.find(id);
  return found == indexed.positions_by_id.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Pairing> pairing_named(const HistoryIndex& indexed, std::string_view id) {
  const auto parts = split(id, '-');
  if (parts.size() != 3) return std::nullopt;
  const auto base = position_named(indexed, parts[1]);
  const auto head = position_named(indexed, parts[2]);
  if (!base || !head) return std::nullopt;
  for (const auto& [key, host] : indexed.hosts) {
    if (std::to_string(host.id) == parts[0] && host.runs.contains(*base) &&
        host.runs.contains(*head)) {
      return Pairing{&host, *base, *head};
    }
  }
  return std::nullopt;
}

/// Null if there is none.
Object document_of(const HistoryIndex& indexed, std::string_view kind, std::string_view id,
                   const store::RunSource& store) {
  if (kind == "series/") {
    const auto found = indexed.statuses_by_id.find(id);
    if (found != indexed.statuses_by_id.end()) return series_document(indexed, *found->second);
  } else if (kind == "compare/") {
    if (const auto pairing = pairing_named(indexed, id)) {
      return comparison_document(indexed, *pairing, store);
    }
  } else if (const auto position = position_named(indexed, id)) {
    if (kind == "values/") return values_document(indexed, *position);
    const auto& findings = indexed.findings.findings;
    const auto finding = std::ranges::find(findings, *position, &history::CommitChanges::position);
    if (kind == "change/" && finding != findings.end()) {
      return change_document(indexed, *finding, store);
    }
  }
  return nullptr;
}

}  // namespace

Dashboard::Dashboard(history::History history, history::Findings findings,
                     const Thresholds& thresholds, const store::RunSource& store,
                     const About& about, Wanted wanted)
    : indexed_(std::make_unique<HistoryIndex>(std::move(history), std::move(findings), thresholds,
                                              std::move(wanted), store)) {
  overviews_["front"] = dump(overview_document(*indexed_, about, store));
  overviews_["index"] = dump(index_document(*indexed_));
  overviews_["commits"] = dump(commits_document(*indexed_));
  overviews_["changes"] = dump(changes_document(*indexed_));
  overviews_["rivals"] = dump(rivals_document(*indexed_));
  auto comparisons = Object::array();
  for (const auto& pairing : likely_pairings(*indexed_)) {
    comparisons.push_back(document_name(*indexed_, pairing));
  }
  overviews_["comparisons"] = dump(comparisons);
}

Dashboard::~Dashboard() = default;

std::optional<std::string> Dashboard::document(std::string_view name,
                                               const store::RunSource& store) const {
  if (const auto found = overviews_.find(name); found != overviews_.end()) return found->second;
  const auto split = name.find('/') + 1;
  const auto json = document_of(*indexed_, name.substr(0, split), name.substr(split), store);
  return json.is_null() ? std::nullopt : std::optional(dump(json));
}

std::vector<std::string> Dashboard::names() const {
  std::vector<std::string> names;
  names.reserve(indexed_->statuses.size() + indexed_->positions_by_id.size());
  for (const auto& [name, text] : overviews_) names.push_back(name);
  for (const auto& series_status : indexed_->statuses)
    names.push_back("series/" + series_status.id);
  for (const auto& [id, position] : indexed_->positions_by_id) names.push_back("values/" + id);
  for (const auto& finding : indexed_->findings.findings) {
    names.push_back(fmt::format("change/{}", indexed_->commit_ids.at(finding.position)));
  }
  for (const auto& pairing : likely_pairings(*indexed_))
    names.push_back(document_name(*indexed_, pairing));
  return names;
}

std::vector<std::vector<std::int64_t>> Dashboard::compared_runs() const {
  std::vector<std::vector<std::int64_t>> sides;
  for (const auto& [host, base, head] : likely_pairings(*indexed_)) {
    for (const auto position : {base, head}) {
      auto& numbers = sides.emplace_back();
      for (const auto run : host->runs.at(position)) {
        numbers.push_back(indexed_->history.stored.runs[run].number);
      }
    }
  }
  return sides;
}

}  // namespace warpwatch::dashboard
