#include <charconv>
#include <nlohmann/json.hpp>

#include "core/model/run_json.hpp"
#include "core/model/strings.hpp"
#include "data/store/import_counts.hpp"
#include "data/store/run_values.hpp"
#include "publish/server/routes.hpp"

namespace warpwatch::server {
namespace {

constexpr std::int64_t kRunsAPage = 1000;
/// A page of values ends with the run that takes it past about this many bytes.
constexpr std::size_t kBytesAPage = 8'000'000;
constexpr std::size_t kBytesAValue = 25;

Response json_response(const nlohmann::ordered_json& json) { return {.body = dump(json) + '\n'}; }

std::int64_t whole_number(std::string_view text, std::string_view what) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < 0) {
    throw HttpError(400, "{} must be a whole number", what);
  }
  return number;
}

Response get_health(const Call& call) {
  call.service.readers.lease()->query("SELECT count(*) FROM projects");
  return json_response({{"status", "ok"}});
}

Response get_description(const Call&) {
  return {.body =
#include "openapi.inc"
  };
}

Response get_projects(const Call& call) {
  auto projects = nlohmann::ordered_json::array();
  for (const auto& project : readable_projects(call)) {
    projects.push_back({{"name", project.name}, {"public", project.is_public}});
  }
  return json_response({{"projects", projects}});
}

Response post_runs(const Call& call) {
  const auto body = call.request.body();
  const auto text = without_byte_order_mark(body);
  // First, so that the few connections also bound how many bodies are parsed at once.
  store::Store store(call.service.writers.lease(), call.project);
  std::vector<Run> runs;
  for_each_json(text, "body", [&](const Json& json) { runs.push_back(read_run(json)); });
  if (runs.empty()) throw HttpError(400, "the body holds no run");

  store::ImportCounts import_counts;
  store::Store::Batch batch(store);
  for (auto& run : runs) import_counts.take(store, std::move(run));
  batch.commit();
  auto response = json_response(import_counts);
  log_line(fmt::format("{}: took {}", call.project.name, dump(import_counts)));
  return response;
}

std::int64_t query_number(const Call& call, const std::string& name, std::int64_t otherwise) {
  const auto given = call.request.query.find(name);
  return given == call.request.query.end() ? otherwise : whole_number(given->second, name);
}

Response get_runs(const Call& call) {
  const auto after = query_number(call, "after", 0);
  const auto limit = std::min(query_number(call, "limit", kRunsAPage), kRunsAPage);
  auto listed = nlohmann::ordered_json::array();
  for (const auto& entry :
       store::Store(call.service.readers.lease(), call.project).entries(after, limit)) {
    listed.push_back({{"number", entry.number}, {"run", entry.header}});
  }
  return {.body = dump({{"runs", listed}}) + '\n'};
}

Response get_values(const Call& call) {
  const store::Store store(call.service.readers.lease(), call.project);
  auto listed = nlohmann::ordered_json::array();
  store::SeriesLists lists;
  std::size_t bytes = 0;
  for (const auto& entry : store.entries(query_number(call, "after", 0), kRunsAPage)) {
    const auto known = lists.size();
    const auto run = store.values(entry, lists);
    listed.emplace_back(run)["number"] = entry.number;
    bytes += run.values.size() * kBytesAValue + (lists.size() > known ? lists[run.list].size() : 0);
    if (bytes > kBytesAPage) break;
  }
  return json_response({{"runs", listed},
                        {"lists", lists},
                        {"acks", listed.empty() ? store.acks() : std::vector<Ack>()}});
}

Response get_run(const Call& call) {
  const auto number = whole_number(call.rest, "a run's number");
  const store::Store store(call.service.readers.lease(), call.project);
  const auto found = store.entries(number - 1, 1);
  if (found.empty() || found[0].number != number) {
    throw HttpError(404, "the project {} has no run {}", call.project.name, number);
  }
  return {.body = to_json_line(store.load(found[0])) + '\n'};
}

Response get_changes(const Call& call) {
  return {.body = call.service.history_of(call.project).current()->changes};
}

Response get_document(const Call& call) {
  const auto snapshot = call.service.history_of(call.project).current();
  auto document =
      snapshot->site->document(call.rest, store::Store(call.service.readers.lease(), call.project));
  if (!document)
    throw HttpError(404, "the project {} has no page {}", call.project.name, call.rest);
  return {.body = *std::move(document)};
}

constexpr std::array kApiRoutes{
    Route{"GET", "/api/health", std::nullopt, get_health},
    Route{"GET", "/api/openapi.json", std::nullopt, get_description},
    Route{"GET", "/api/projects", std::nullopt, get_projects},
    Route{"POST", "/api/projects/{project}/runs", Access::write, post_runs},
    Route{"GET", "/api/projects/{project}/runs", Access::read, get_runs},
    Route{"GET", "/api/projects/{project}/runs/{number}", Access::read, get_run},
    Route{"GET", "/api/projects/{project}/values", Access::read, get_values},
    Route{"GET", "/api/projects/{project}/changes", Access::read, get_changes},
    Route{"GET", "/api/projects/{project}/pages/{name}", Access::read, get_document},
};

}  // namespace

std::span<const Route> api_routes() { return kApiRoutes; }

}  // namespace warpwatch::server
