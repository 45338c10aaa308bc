#include "project/ci/archive.hpp"

#include "core/model/run_json.hpp"
#include "core/os/variable.hpp"
#include "data/store/remote.hpp"
#include "project/ci/data_branch.hpp"
#include "project/ci/pull_acks.hpp"
#include "project/ci/site.hpp"

namespace warpwatch::ci {
namespace {

class BranchArchive final : public Archive {
 public:
  BranchArchive(DataBranch& data, const Clone& clone) : data_(&data), clone_(&clone) {}

  void add(const std::vector<Run>& runs, const Record& record) override {
    DataBranch::Changes changes;
    for (const auto& run : runs) changes[path_of(run)] = run;
    data_->push(changes, fmt::format("Record {} of {}", short_hash(record.commit), record.branch));
  }

  const store::ValueTable& read() override { return index_.emplace(*clone_, *data_).table(); }

  void write_site(history::History history, history::Findings findings,
                  const Thresholds& thresholds, const std::filesystem::path& folder) override {
    ci::write_site(std::move(history), std::move(findings), thresholds, index_.value(), *clone_,
                   folder);
  }

  [[nodiscard]] std::string page() const override { return ""; }

 private:
  /// The same for the same run, so that a job that is started again adds nothing.
  static std::string path_of(const Run& run) {
    const auto stamp = time_stamp(run.measured.value_or(Date{}));
    return fmt::format("runs/{:.6}/{}-{}-{:.16}.json", stamp, stamp, short_hash(run.commit),
                       forge::is_plain_name(run.id) ? run.id : "");
  }

  DataBranch* data_;
  const Clone* clone_;
  std::optional<BranchIndex> index_;
};

class ServerArchive final : public Archive {
 public:
  ServerArchive(const DataBranch& data, const Options& options)
      : data_(&data), remote_("", options.server_project.project()) {}

  void add(const std::vector<Run>& runs, const Record&) override {
    store::ImportCounts import_counts;
    for (const auto& run : runs) remote_.send(to_json_line(run) + '\n', import_counts);
    if (const Run carrier{.acks = known_acks(*data_, 0, "")}; !carrier.acks.empty()) {
      remote_.send(to_json_line(carrier) + '\n', import_counts);
    }
  }

  const store::ValueTable& read() override { return table_ = remote_.read_values(); }
  void write_site(history::History, history::Findings, const Thresholds&,
                  const std::filesystem::path&) override {}
  [[nodiscard]] std::string page() const override { return remote_.page(); }

 private:
  const DataBranch* data_;
  store::Remote remote_;
  store::ValueTable table_;
};

}  // namespace

std::unique_ptr<Archive> open_archive(DataBranch& data, const Context& context) {
  if (os::variable("WARPWATCH_SERVER").empty())
    return std::make_unique<BranchArchive>(data, context.clone);
  return std::make_unique<ServerArchive>(data, context.options);
}

}  // namespace warpwatch::ci
