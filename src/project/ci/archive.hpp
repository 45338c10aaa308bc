#pragma once

#include <memory>

#include "analysis/history/findings.hpp"
#include "data/store/run_values.hpp"
#include "project/ci/job.hpp"

namespace warpwatch::ci {

/// Where recorded runs are kept: the data branch, or a team's server.
class Archive {
 public:
  Archive() = default;
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  virtual ~Archive() = default;

  /// Adding a run again changes nothing.
  virtual void add(const std::vector<Run>& runs, const Record& record) = 0;
  /// Reads every run's values, and the acks.
  virtual const store::ValueTable& read() = 0;
  /// After `read`, writes the dashboard of a history of those, unless the archive shows one itself.
  virtual void write_site(history::History history, history::Findings findings,
                          const Thresholds& thresholds, const std::filesystem::path& folder) = 0;
  /// The address of the dashboard, if the archive shows one itself.
  [[nodiscard]] virtual std::string page() const = 0;
};

class DataBranch;

/// The server that WARPWATCH_SERVER names, or else the branch. Either way the branch has the acks.
std::unique_ptr<Archive> open_archive(DataBranch& data, const Context& context);

}  // namespace warpwatch::ci
