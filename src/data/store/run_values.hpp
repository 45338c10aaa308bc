#pragma once

#include <map>
#include <unordered_map>

#include "core/model/json.hpp"
#include "data/store/store.hpp"

// A history in the small form in which it travels to a recording job. The names of a run's series
// take several times the room of its values, and are mostly those of the run before. So they are
// kept apart, in a list that runs share.
namespace warpwatch::store {

/// A run without its samples and other details.
struct RunValues {
  Run rest;                         ///< Its results are those that have no value.
  std::string list;                 ///< The digest of the list of its series.
  std::vector<std::int64_t> flags;  ///< One for each of those, as a store's point has them.
  std::vector<double> values;

  /// Adds its list to `lists`.
  static RunValues of(Run run, SeriesLists& lists);
  static RunValues from_json(const Json& json);
  /// Names this as its list, and adds it to `lists`.
  void set_list(std::string text, SeriesLists& lists);
};

void to_json(nlohmann::ordered_json& json, const RunValues& run);

/// Runs' values and acks in memory. It gives the snapshot that a store with the same runs would.
class ValueTable {
 public:
  /// `origin` names the list in errors.
  void add_list(const std::string& digest, std::string_view text, std::string_view origin);
  [[nodiscard]] bool has_list(const std::string& digest) const { return lists_.contains(digest); }
  /// Whether the run's list is here, and has a series for each value.
  [[nodiscard]] bool fits(const RunValues& run) const;
  /// Gives the number of its entry, or 0 if it only carries acks. Throws unless it fits.
  std::int64_t add(RunValues run);
  /// Replaces an ack of the same series and commit.
  void add(const Ack& ack);

  [[nodiscard]] Snapshot snapshot(const std::function<bool(const Run&)>& wanted) const;
  [[nodiscard]] const RunValues& at(const Entry& entry) const { return runs_.at(entry.number - 1); }
  /// The run with the results that have no value, and the bare values of the others.
  [[nodiscard]] Run summary(const Entry& entry) const;

 private:
  std::vector<SeriesKey> keys_;
  std::unordered_map<std::string, std::uint32_t> keys_by_text_;
  std::map<std::string, std::vector<std::uint32_t>> lists_;
  std::vector<RunValues> runs_;
  std::map<std::string, Ack> acks_;
};

}  // namespace warpwatch::store
