#pragma once

#include <span>
#include <string>

#include "core/model/run.hpp"
#include "data/store/rounding_step.hpp"

// How a run is cut into a store's rows, whatever the database.
namespace warpwatch::store {

/// What a point says of its result besides the numbers.
struct Flags {
  Better better = Better::none;
  bool exact = false;
  bool detailed = false;  ///< The point is only a summary, and the result is in the run's details.
  Method method;
  RoundingStep rounding;

  [[nodiscard]] std::int64_t packed() const;
  static Flags unpack(std::int64_t bits);
};

Flags flags_of(const Result& result);

struct Series;
/// Adds a value of the snapshot's run with the index `run`.
void add_point(Series& series, std::size_t run, std::int64_t packed_flags, double value);

/// The result that a point without details stands for.
Result summary_result(const SeriesKey& key, Flags flags, double value,
                      const std::optional<Interval>& interval);

// The JSON texts. `origin` names the store in errors.
std::string header_text(const Run& header);
std::string key_text(const SeriesKey& key);
std::string ack_text(const Ack& ack);
/// Names the change that an ack accepts.
std::string change_text(const Ack& ack);
Run header_from(std::string_view text, std::string_view origin);
SeriesKey key_from(std::string_view text, std::string_view origin);
Ack ack_from(std::string_view text, std::string_view origin);

/// Results as JSON Lines, in zlib's format.
struct Details {
  std::int64_t size = 0;  ///< Before compression.
  std::string bytes;
};

Details pack_details(std::span<const Result* const> results);
std::vector<Result> unpack_details(const Details& details, std::string_view origin);

}  // namespace warpwatch::store
