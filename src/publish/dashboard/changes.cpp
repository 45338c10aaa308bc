#include <algorithm>

#include "publish/dashboard/documents.hpp"
#include "publish/dashboard/explainer.hpp"

namespace warpwatch::dashboard {

Object changes_document(const HistoryIndex& indexed) {
  auto findings = Object::array();
  for (const auto& finding : indexed.findings.findings) {
    auto json = finding_json(indexed, finding);
    std::map<std::string, int> counts;
    for (const auto& change : finding.changes) {
      ++counts[indexed.series_status(change).is_open_regression(change) ? "open"
                                                                        : name_of(change.verdict)];
    }
    json["counts"] = counts;
    json["worst"] = shift_json(indexed, finding.changes.front());
    findings.push_back(std::move(json));
  }
  std::reverse(findings.begin(), findings.end());
  return findings;
}

Object change_document(const HistoryIndex& indexed, const history::CommitChanges& finding,
                       const store::RunSource& store) {
  Explainer explainer(indexed, store);
  auto json = finding_json(indexed, finding);
  for (const auto& change : finding.changes) {
    json["changes"].emplace_back(change_json(indexed, change)).update(explainer.explain(change));
  }
  return json;
}

}  // namespace warpwatch::dashboard
