#pragma once

#include "core/http/client.hpp"
#include "core/model/json.hpp"
#include "data/store/import_counts.hpp"
#include "data/store/run_values.hpp"

namespace warpwatch::store {

/// A project on a team's server, written to with the token in WARPWATCH_TOKEN.
class Remote {
 public:
  /// An empty `server` stands for WARPWATCH_SERVER. Throws if there is none, or no token.
  Remote(const std::string& server, std::string project);

  /// Sends the lines of a run file, and counts them once they are on the server's disk.
  void send(std::string_view runs, ImportCounts& import_counts,
            std::optional<int> retries = {}) const;
  /// Every run's values, and the acks.
  [[nodiscard]] ValueTable read_values() const;
  /// The project's dashboard.
  [[nodiscard]] std::string page() const;

 private:
  /// Calls `read` with the JSON of a good answer, and throws the server's words for any other.
  void ask(http::Request request, const std::function<void(const Json&)>& read) const;

  std::string server_;
  std::string project_;
};

}  // namespace warpwatch::store
