#include "data/store/store.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>

#include "data/store/digest.hpp"
#include "data/store/rows.hpp"
#include "data/store/run_values.hpp"
#include "data/store/suite_names.hpp"

namespace warpwatch::store {
namespace {

PointRow point_of(const Result& result, std::int64_t series, Flags flags) {
  PointRow point{series, flags.packed()};
  if (result.status != Status::ok) return point;
  point.value = result.value;
  if (result.interval) {
    point.low = result.interval->low;
    point.high = result.interval->high;
  }
  return point;
}

}  // namespace

std::vector<SeriesKey> Series::keys() const {
  std::vector<SeriesKey> all{key};
  for (const auto& suite : former_suites) all.emplace_back(key).id.suite = suite;
  for (auto i = was_flushed ? all.size() : 0; i-- > 0;) {
    all.push_back(all[i]);
    all.back().cache = Cache::flush;
  }
  return all;
}

/// The project's series, remembered in both directions.
class Store::Catalog {
 public:
  Catalog(Database& database, std::int64_t project) : database_(&database), project_(project) {}

  /// Adds the series if it is new.
  std::int64_t number_of(const Machine& machine, const Result& result) {
    series_bytes(machine, result, bytes_);
    if (const auto known = by_bytes_.find(bytes_); known != by_bytes_.end()) return known->second;
    const auto text = key_text(series_of(machine, result));
    if (!by_text_.contains(text)) catch_up();
    if (!by_text_.contains(text)) {
      database_->query("INSERT INTO series (project, key) VALUES ($1, $2)", project_, text);
      catch_up();
    }
    return by_bytes_[bytes_] = by_text_.at(text);
  }

  const std::string& text_of(std::int64_t number) {
    if (const auto known = texts_.find(number); known != texts_.end()) return known->second;
    catch_up();
    if (!texts_.contains(number)) {
      throw Failure("the store {} is damaged: a series is missing", database_->name());
    }
    return texts_[number];
  }

  const SeriesKey& key_of(std::int64_t number) {
    if (const auto known = keys_.find(number); known != keys_.end()) return known->second;
    auto key = key_from(text_of(number), database_->name());
    return keys_[number] = std::move(key);
  }

 private:
  /// All at once, since each question to a server takes a round trip.
  void catch_up() {
    for (auto& row :
         database_->query("SELECT number, key FROM series WHERE project = $1 AND number > $2",
                          project_, texts_.empty() ? std::int64_t{0} : texts_.rbegin()->first)) {
      by_text_.emplace(texts_[row[0].integer] = std::move(row[1].bytes), row[0].integer);
    }
  }

  Database* database_;
  std::int64_t project_;
  std::string bytes_;
  std::map<std::int64_t, std::string> texts_;
  std::unordered_map<std::string_view, std::int64_t> by_text_;
  std::unordered_map<std::string, std::int64_t> by_bytes_;
  std::unordered_map<std::int64_t, SeriesKey> keys_;
};

Store::Store(const Location& location, Open how) {
  const auto name = location.project();
  database_ = open_database(location, how);
  project_ = open_project(*database_, name, how).number;
  catalog_ = std::make_unique<Catalog>(*database_, project_);
}

Store::Store(std::shared_ptr<Database> database, const Project& project)
    : database_(std::move(database)),
      project_(project.number),
      catalog_(std::make_unique<Catalog>(*database_, project_)) {}

Store::~Store() = default;

Store::Batch::Batch(Store& store)
    : store_(&store), transaction_(*store.database_, store.project_) {}

Store::Batch::~Batch() {
  // A rollback frees the numbers of new series.
  if (store_ != nullptr) *store_->catalog_ = Catalog(*store_->database_, store_->project_);
}

void Store::Batch::commit() {
  transaction_.commit();
  store_ = nullptr;
}

bool Store::add(Run run) {
  // Before the lock, for which other writers wait.
  const auto digest = digest_of(run);
  const auto results = std::exchange(run.results, {});
  run.acks.clear();
  std::vector<Flags> flags;
  std::vector<const Result*> detailed;
  for (const auto& result : results) {
    if (flags.emplace_back(flags_of(result)).detailed) detailed.push_back(&result);
  }
  const auto find = [&] {
    return database_->query("SELECT number FROM runs WHERE project = $1 AND digest = $2", project_,
                            Blob{digest});
  };
  if (!find().empty()) return false;
  const auto details = detailed.empty() ? Details{} : pack_details(detailed);

  Batch batch(*this);
  if (!find().empty()) return false;
  database_->query("INSERT INTO runs (project, digest, header) VALUES ($1, $2, $3)", project_,
                   Blob{digest}, header_text(run));
  const auto number = find().at(0)[0].integer;
  std::vector<PointRow> points;
  points.reserve(results.size());
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_set<std::int64_t> seen(results.size(), &arena);
  for (const auto& result : results) {
    const auto series = catalog_->number_of(run.machine, result);
    if (!seen.insert(series).second) {
      throw Error("a run gives the {} of {} twice", result.metric, to_string(result.id));
    }
    points.push_back(point_of(result, series, flags[points.size()]));
  }
  database_->add_points(number, points);
  if (!detailed.empty()) {
    database_->query("INSERT INTO details VALUES ($1, $2, $3)", number, details.size,
                     Blob{details.bytes});
  }
  batch.commit();
  return true;
}

void Store::add(const Ack& ack) {
  Batch batch(*this);
  remove(ack);
  database_->query("INSERT INTO acks (project, change, ack) VALUES ($1, $2, $3)", project_,
                   Blob{change_text(ack)}, ack_text(ack));
  batch.commit();
}

void Store::remove(const Ack& ack) {
  Batch batch(*this);
  database_->query("DELETE FROM acks WHERE project = $1 AND change = $2", project_,
                   Blob{change_text(ack)});
  batch.commit();
}

void Store::remove(const Entry& entry) {
  Batch batch(*this);
  for (const char* sql : {"DELETE FROM points WHERE run = $1", "DELETE FROM details WHERE run = $1",
                          "DELETE FROM runs WHERE number = $1"}) {
    database_->query(sql, entry.number);
  }
  batch.commit();
}

void Store::require_writable() {
  // Only a write finds a read-only folder or a missing grant. The batch is rolled back.
  const Batch trial(*this);
  database_->query("INSERT INTO runs (project, digest, header) VALUES ($1, $2, '')", project_,
                   Blob{random_id()});
}

std::vector<Entry> Store::entries(std::int64_t after, std::int64_t limit) const {
  std::vector<Entry> entries;
  for (const auto& row :
       database_->query("SELECT number, header FROM runs WHERE project = $1 AND number > $2 "
                        "ORDER BY number LIMIT $3",
                        project_, after, limit)) {
    entries.push_back({row[0].integer, header_from(row[1].bytes, database_->name())});
  }
  return entries;
}

std::vector<Result> Store::detailed(const Entry& entry) const {
  auto rows = database_->query("SELECT size, results FROM details WHERE run = $1", entry.number);
  if (rows.empty()) return {};
  return unpack_details({rows[0][0].integer, std::move(rows[0][1].bytes)}, database_->name());
}

RunValues Store::values(const Entry& entry, SeriesLists& lists) const {
  RunValues run{entry.header};
  std::string list;
  for (const auto& point : database_->values(entry.number)) {
    if (!point.value) continue;
    list.append(catalog_->text_of(point.series)).append("\n");
    run.flags.push_back(point.flags);
    run.values.push_back(*point.value);
  }
  run.set_list(std::move(list), lists);
  return run;
}

Run Store::load(const Entry& entry) const {
  auto details = detailed(entry);
  Run run = entry.header;
  std::size_t next = 0;
  for (const auto& [series, bits, value, low, high] : database_->points(entry.number)) {
    const auto flags = Flags::unpack(bits);
    std::optional<Interval> interval;
    if (low && high) interval = {*low, *high};
    run.results.push_back(flags.detailed ? std::move(details.at(next++))
                                         : summary_result(catalog_->key_of(series), flags,
                                                          value.value_or(0), interval));
  }
  return run;
}

std::vector<Ack> Store::acks() const {
  std::vector<Ack> acks;
  for (const auto& row :
       database_->query("SELECT ack FROM acks WHERE project = $1 ORDER BY number", project_)) {
    acks.push_back(ack_from(row[0].bytes, database_->name()));
  }
  return acks;
}

Snapshot Store::snapshot(const std::function<bool(const SeriesKey&)>& wanted,
                         Snapshot earlier) const {
  const Transaction reading(*database_);
  const auto last = earlier.runs.empty() ? 0 : earlier.runs.back().number;
  const auto kept = database_->query(
      "SELECT count(*) FROM runs WHERE project = $1 AND number <= $2", project_, last)[0][0];
  // Runs have gone, as they do when a backup is restored or the file is replaced.
  if (kept.integer != std::ssize(earlier.runs) || digest_at(last) != earlier.digest) {
    return snapshot(wanted);
  }

  Snapshot snapshot{std::move(earlier.runs), {}, acks()};
  std::map<SeriesKey, Series*> known;
  for (auto& series : earlier.series) known.emplace(series.key, &series);
  std::unordered_map<std::int64_t, std::size_t> chosen;
  for (const auto& row : database_->query(
           "SELECT number, key FROM series WHERE project = $1 ORDER BY number", project_)) {
    auto key = key_from(row[1].bytes, database_->name());
    if (!wanted(key)) continue;
    chosen.emplace(row[0].integer, snapshot.series.size());
    const auto old = known.find(key);
    snapshot.series.push_back(old == known.end() ? Series{std::move(key)}
                                                 : std::move(*old->second));
  }
  for (auto& entry : entries(last)) {
    snapshot.runs.push_back(std::move(entry));
    if (chosen.empty()) continue;
    for (const auto& point : database_->values(snapshot.runs.back().number)) {
      const auto index = chosen.find(point.series);
      if (index == chosen.end() || !point.value) continue;
      add_point(snapshot.series[index->second], snapshot.runs.size() - 1, point.flags,
                *point.value);
    }
  }
  std::erase_if(snapshot.series, [](const Series& series) { return series.points.empty(); });
  join_continued_series(snapshot);
  if (!snapshot.runs.empty()) snapshot.digest = digest_at(snapshot.runs.back().number);
  return snapshot;
}

std::string Store::digest_at(std::int64_t number) const {
  auto rows = database_->query("SELECT digest FROM runs WHERE project = $1 AND number = $2",
                               project_, number);
  return rows.empty() ? "" : std::move(rows[0][0].bytes);
}

std::string Store::stamp() const {
  const auto row = database_->query(
      "SELECT (SELECT max(number) FROM runs WHERE project = $1), max(number), count(*), "
      "(SELECT count(*) FROM runs WHERE project = $1) FROM acks WHERE project = $1",
      project_)[0];
  return fmt::format("{} {} {} {} {}", row[0].integer, row[1].integer, row[2].integer,
                     row[3].integer, digest_at(row[0].integer));
}

void require_writable(const Location& location) {
  if (location.exists()) return Store(location, Open::or_create).require_writable();
  auto folder = std::filesystem::absolute(location.path()).parent_path();
  while (!exists(folder)) folder = folder.parent_path();
  if (access((folder / "").c_str(), W_OK | X_OK) != 0) {
    throw Failure("cannot make the store {}: {}", location.path(), std::strerror(errno));
  }
}

}  // namespace warpwatch::store
