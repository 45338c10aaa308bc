#include "analysis/compare/report_data.hpp"

#include <cmath>

#include "analysis/compare/coverage.hpp"
#include "analysis/compare/headline.hpp"
#include "analysis/hotspots/profile_diff_report.hpp"
#include "core/model/json_members.hpp"
#include "core/model/run_json.hpp"
#include "core/text/table.hpp"

namespace warpwatch::compare {
namespace {

using Object = nlohmann::ordered_json;

Object or_null(const std::optional<double>& number) { return number ? Object(*number) : Object(); }

Object origin_json(const Origin& origin) {
  Object json{{"label", origin.label}};
  put(json, "commit", origin.commit);
  put(json, "dirty", origin.dirty);
  put(json, "machine", origin.machine);
  return json;
}

void put_facts(Object& json, const std::vector<Fact>& facts) {
  for (const auto& [what, base, head] : facts) {
    json["changes"].push_back({{"what", what}, {"base", base}, {"head", head}});
  }
}

Object row_json(const Row& row) {
  Object json{{"id", to_string(row.id)},
              {"metric", row.metric},
              {"verdict", name_of(row.verdict)},
              {"base", or_null(row.base)},
              {"head", or_null(row.head)},
              {"change", or_null(row.change)},
              {"interval", row.interval ? Object{row.interval->low, row.interval->high} : Object()},
              {"unit", row.unit}};
  if (row.basis != Basis::none) {
    json["basis"] = name_of(row.basis);
    json["threshold"] = row.threshold;
    json["launches"] = row.launches;
    if (row.processes < row.launches) json["processes"] = row.processes;
    if (row.work != Likeness::unknown) json["same_work"] = row.work == Likeness::same;
  }
  put(json, "detectable", row.detectable);
  put(json, "suspect", row.suspect);
  put(json, "quiet", row.quiet);
  if (row.gap != Gap::none) json["gap"] = name_of(row.gap);
  put(json, "note", row.note);
  put(json, "acknowledged", row.acknowledged);
  put(json, "warnings", row.warnings);
  const auto& why = row.why;
  if (!why.kernels.empty() || !why.facts.empty() || !why.diagnosis.cause.empty()) {
    json["why"] = explanation_json(why);
  }
  put(json, "profile", row.profile);
  return json;
}

}  // namespace

Object explanation_json(const Explanation& why) {
  Object json{{"summary", why.summary()}};
  if (const auto& found = why.diagnosis; !found.cause.empty()) {
    json["diagnosis"] = {{"cause", found.cause}, {"kernel", found.kernel}, {"text", found.text()}};
    put(json["diagnosis"], "advice", found.advice);
  }
  put_facts(json, why.facts);
  for (const auto& kernel : why.kernels) {
    put_facts(json["kernels"].emplace_back(Object{{"name", kernel.name},
                                                  {"code", name_of(kernel.code)},
                                                  {"base", kernel.base_time},
                                                  {"head", kernel.head_time},
                                                  {"share", or_null(kernel.share)}}),
              kernel.facts);
  }
  return json;
}

std::string render_json(const Comparison& comparison) {
  Object json{{"headline", headline(comparison)},
              {"warnings", comparison.warnings},
              {"base", origin_json(comparison.base)},
              {"head", origin_json(comparison.head)}};
  auto& reasons = json["incomplete"] = Object::array();
  for (const auto& shortfall : shortfalls(comparison)) reasons.push_back(shortfall.brief);
  auto& cases = json["cases"] = Object::array();
  for (const auto& row : comparison.rows) cases.push_back(row_json(row));
  return dump(json) + '\n';
}

std::string render_csv(const Comparison& comparison) {
  text::Table table;
  for (const char* title : {"case", "metric", "verdict", "base", "head", "unit", "change", "low",
                            "high", "basis", "launches", "detectable", "note", "why", "profile"}) {
    table.columns.push_back({title});
  }
  const auto number = [](std::optional<double> x) { return x ? fmt::to_string(*x) : ""; };
  for (const auto& row : comparison.rows) {
    table.rows.push_back({to_string(row.id), row.metric, name_of(row.verdict), number(row.base),
                          number(row.head), row.unit, number(row.change),
                          row.interval ? number(row.interval->low) : "",
                          row.interval ? number(row.interval->high) : "", name_of(row.basis),
                          fmt::to_string(row.launches), number(row.detectable), row.note,
                          row.why.summary(), row.profile ? summary(*row.profile) : ""});
  }
  return table.csv();
}

}  // namespace warpwatch::compare
