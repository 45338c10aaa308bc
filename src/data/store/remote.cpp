#include "data/store/remote.hpp"

#include "core/model/run_json.hpp"
#include "core/os/variable.hpp"
#include "core/text/table.hpp"

namespace warpwatch::store {
namespace {

constexpr const char* kTokenVariable = "WARPWATCH_TOKEN";
constexpr int kRetries = 6;

}  // namespace

Remote::Remote(const std::string& server, std::string project)
    : server_(server.empty() ? os::variable("WARPWATCH_SERVER") : server),
      project_(std::move(project)) {
  server_.erase(server_.find_last_not_of('/') + 1);
  if (server_.empty()) throw Error("upload needs --server URL, or WARPWATCH_SERVER");
  if (os::variable(kTokenVariable).empty()) {
    throw Error("upload needs a write token in {}; `warpwatch token create` makes one",
                kTokenVariable);
  }
}

void Remote::ask(http::Request request, const std::function<void(const Json&)>& read) const {
  request.url = fmt::format("{}/api/projects/{}/{}", server_, project_, request.url);
  request.token_variable = kTokenVariable;
  const auto response = http::send(request);
  std::string problem = "that is not a warpwatch server's answer";
  bool taken = false;
  if (response.body.starts_with('{')) {
    for_each_json(response.body, server_, [&](const Json& json) {
      json.read("error", problem);
      taken = response.ok();
      if (taken) read(json);
    });
  }
  if (!taken) {
    throw Error("{}: status {}: {}", server_, response.status, text::terminal_text(problem));
  }
}

void Remote::send(std::string_view runs, ImportCounts& import_counts,
                  std::optional<int> retries) const {
  // The server stores a run once however often it comes, so trying again is safe.
  ask({.url = "runs",
       .headers = {{"Content-Type", "application/jsonl"}},
       .body = runs,
       .retries = retries.value_or(kRetries)},
      [&](const Json& json) {
        import_counts.runs += json["runs"].as<std::size_t>();
        import_counts.results += json["results"].as<std::size_t>();
        import_counts.already_stored += json["already_stored"].as<std::size_t>();
        import_counts.acks += json["acks"].as<std::size_t>();
      });
}

ValueTable Remote::read_values() const {
  ValueTable table;
  for (std::int64_t asked = -1, last = 0; asked < last;) {
    asked = last;
    ask({.method = "GET", .url = fmt::format("values?after={}", asked), .retries = kRetries},
        [&](const Json& json) {
          for (const auto& [digest, list] : json["lists"].members()) {
            if (!table.has_list(digest)) table.add_list(digest, list.string(), server_);
          }
          for (const auto& item : json["runs"].items()) {
            last = item["number"].integer();
            table.add(RunValues::from_json(item));
          }
          for (const auto& ack : json.items("acks")) table.add(read_ack(ack));
        });
  }
  return table;
}

std::string Remote::page() const { return fmt::format("{}/projects/{}/", server_, project_); }

}  // namespace warpwatch::store
