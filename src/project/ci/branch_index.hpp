#pragma once

#include "data/store/run_values.hpp"
#include "project/ci/data_branch.hpp"

namespace warpwatch::ci {

/// The data branch's runs, read through an index that origin keeps at a ref of its own. Each entry
/// is named by the hash of the run file that it was made from. So whatever wrote, edited or removed
/// a run file, the index cannot disagree with the branch, and removing it loses nothing.
///
///     values/HASH     the file's runs, as store::RunValues
///     lists/DIGEST    a list of series that those refer to
///     excerpts/HASH   the few of its results whose details the dashboard shows
class BranchIndex {
 public:
  /// Reads the values, and adds to the index what it lacks.
  BranchIndex(const Clone& clone, const DataBranch& data);

  [[nodiscard]] const store::ValueTable& table() const { return table_; }

  /// By the number of a run's entry in the table.
  template <class Value>
  using ByRun = std::map<std::int64_t, Value>;
  /// The series whose results are wanted, each by all the keys that it has had.
  using Wanted = std::vector<std::vector<SeriesKey>>;

  /// Fetches these runs from the branch.
  void read_runs(const std::set<std::int64_t>& numbers,
                 const std::function<void(std::int64_t number, Run run)>& take) const;
  /// Runs with at least the wanted results. The index keeps these excerpts, and no others, so that
  /// the next job need not fetch their run files.
  ByRun<Run> excerpts(const ByRun<Wanted>& wanted);

 private:
  /// Where a run is on the branch.
  struct Place {
    std::string path;
    std::string hash;
    std::size_t line = 0;  ///< Which of the file's runs it is.

    [[nodiscard]] std::string excerpt() const;
  };
  /// By the hashes of their files.
  using FileValues = std::map<std::string, std::vector<store::RunValues>>;

  FileValues read_values();
  void save(const RemoteRef::Texts& changes);

  const DataBranch* data_;
  RemoteRef ref_;
  store::ValueTable table_;
  ByRun<Place> places_;
};

}  // namespace warpwatch::ci
