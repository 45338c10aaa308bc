#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/model/error.hpp"
#include "core/model/run.hpp"
#include "data/store/database.hpp"
#include "data/store/projects.hpp"
#include "data/store/rounding_step.hpp"
#include "data/store/run_source.hpp"

// Runs and acks, kept for years. The tables are described in docs/history.md and docs/server.md.
namespace warpwatch::store {

/// The store failed, rather than what was to go into it.
struct Failure : Error {
  using Error::Error;
};

/// A result that is ok.
struct Point {
  std::uint32_t run = 0;  ///< An index into the snapshot's runs.
  Method method;
  RoundingStep rounding;
  double value = 0;
};

struct Series {
  SeriesKey key;
  Better better = Better::none;  ///< The last direction that a result gave.
  bool exact = true;             ///< Whether every result was.
  std::vector<Point> points;     ///< In the order of storing. There is at least one.
  /// Other names that its suite has had. Their points are among the above (see suite_names.hpp).
  std::vector<std::string> former_suites;
  bool was_flushed = false;  ///< Its older results have the cache mode `flush`.

  /// Its key, and those that its older results have.
  [[nodiscard]] std::vector<SeriesKey> keys() const;
};

/// The store at one instant, without samples and other details.
struct Snapshot {
  std::vector<Entry> runs;
  std::vector<Series> series;
  std::vector<Ack> acks;
  std::string digest;  ///< Of the last run.
};

struct RunValues;
/// The texts of lists of series, by their digests (see run_values.hpp).
using SeriesLists = std::map<std::string, std::string>;

/// One project's history. Any number of processes may use one store.
/// A write is on disk, whole, when it returns.
class Store final : public RunSource {
 public:
  using Open = store::Open;
  /// Brings an older store up to date, and refuses a newer one.
  Store(const Location& location, Open how);
  /// On a connection that is open already.
  Store(std::shared_ptr<Database> database, const Project& project);
  ~Store() override;

  /// Makes the writes of its lifetime one: without `commit` none of them is kept. Other writers
  /// wait for it. Batches nest.
  class Batch {
   public:
    explicit Batch(Store& store);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();
    void commit();

   private:
    Store* store_;
    Transaction transaction_;
  };

  /// False, changing nothing, if this very run is there already. Its `acks` are not taken.
  bool add(Run run);
  /// Replaces an ack of the same series and commit.
  void add(const Ack& ack);
  void remove(const Ack& ack);
  /// Takes a run out for good, with its results.
  void remove(const Entry& entry);
  /// Throws unless this process may write to the store. It changes nothing.
  void require_writable();

  /// In the order of storing, from the first whose number is above `after`.
  [[nodiscard]] std::vector<Entry> entries(std::int64_t after = 0,
                                           std::int64_t limit = INT64_MAX) const;
  /// The values of its results that are ok, which is all that a history needs. Adds their list to
  /// `lists`.
  [[nodiscard]] RunValues values(const Entry& entry, SeriesLists& lists) const;
  /// The run as it was added.
  [[nodiscard]] Run load(const Entry& entry) const override;
  [[nodiscard]] std::vector<Result> detailed(const Entry& entry) const override;
  [[nodiscard]] std::vector<Ack> acks() const;
  /// Given an `earlier` one of the same series, it reads only the runs that came since.
  [[nodiscard]] Snapshot snapshot(const std::function<bool(const SeriesKey&)>& wanted,
                                  Snapshot earlier = {}) const;
  /// Cheap, and another value after each change to the runs or acks.
  [[nodiscard]] std::string stamp() const;

 private:
  class Catalog;
  /// Empty if the project has no run of that number.
  [[nodiscard]] std::string digest_at(std::int64_t number) const;
  std::shared_ptr<Database> database_;
  std::int64_t project_;
  std::unique_ptr<Catalog> catalog_;
};

/// Throws if a run could not be recorded there. It makes no store that doesn't exist yet.
void require_writable(const Location& location);

}  // namespace warpwatch::store
