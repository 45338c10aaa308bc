#include "data/store/rows.hpp"

#include <zlib.h>

#include <nlohmann/json.hpp>

#include "core/model/run_json.hpp"
#include "data/store/store.hpp"

namespace warpwatch::store {
namespace {

// The bytes of a point's flags that hold its method and its rounding.
constexpr int kTimingShift = 4;
constexpr int kEstimatorShift = 12;
constexpr int kRoundingShift = 20;

template <class Value>
Value parsed(std::string_view text, std::string_view origin, Value (*read)(const Json&)) {
  Value value;
  for_each_json(text, origin, [&](const Json& json) { value = read(json); });
  return value;
}

}  // namespace

std::int64_t Flags::packed() const {
  return static_cast<int>(better) | (exact ? 4 : 0) | (detailed ? 8 : 0) |
         method.timing << kTimingShift | method.estimator << kEstimatorShift |
         rounding.code << kRoundingShift;
}

Flags Flags::unpack(std::int64_t bits) {
  return {static_cast<Better>(bits & 3),
          (bits & 4) != 0,
          (bits & 8) != 0,
          {static_cast<std::uint8_t>(bits >> kTimingShift),
           static_cast<std::uint8_t>(bits >> kEstimatorShift)},
          {static_cast<std::uint8_t>(bits >> kRoundingShift)}};
}

Flags flags_of(const Result& result) {
  Flags flags{.better = result.better,
              .exact = result.exact,
              .method = result.method,
              .rounding = RoundingStep::of(result.rounding)};
  // Comparing, rather than listing the other members, can't overlook one that is added later.
  flags.detailed =
      result.status != Status::ok ||
      result != summary_result(series_of({}, result), flags, result.value, result.interval);
  return flags;
}

void add_point(Series& series, std::size_t run, std::int64_t packed_flags, double value) {
  const auto flags = Flags::unpack(packed_flags);
  if (flags.better != Better::none) series.better = flags.better;
  series.exact = series.exact && flags.exact;
  series.points.push_back({static_cast<std::uint32_t>(run), flags.method, flags.rounding, value});
}

Result summary_result(const SeriesKey& key, Flags flags, double value,
                      const std::optional<Interval>& interval) {
  return {.id = key.id,
          .metric = key.metric,
          .unit = key.unit,
          .better = flags.better,
          .value = value,
          .interval = interval,
          .exact = flags.exact,
          .timer = key.timer,
          .cache = key.cache,
          .method = flags.method};
}

std::string header_text(const Run& header) { return to_json_line(header); }
std::string key_text(const SeriesKey& key) { return dump(key); }
std::string ack_text(const Ack& ack) { return dump(ack); }

std::string change_text(const Ack& ack) {
  const auto when = ack.commit.empty() && ack.date ? to_string(*ack.date) : ack.commit;
  return when + ' ' + key_text(ack.series);
}

Run header_from(std::string_view text, std::string_view origin) {
  return parsed(text, origin, read_run);
}

SeriesKey key_from(std::string_view text, std::string_view origin) {
  return parsed(text, origin, read_series_key);
}

Ack ack_from(std::string_view text, std::string_view origin) {
  return parsed(text, origin, read_ack);
}

Details pack_details(std::span<const Result* const> results) {
  std::string text;
  for (const auto* result : results) text.append(dump(*result)).append("\n");
  auto length = compressBound(text.size());
  Details details{std::ssize(text), std::string(length, '\0')};
  if (compress2(reinterpret_cast<Bytef*>(details.bytes.data()), &length,
                reinterpret_cast<const Bytef*>(text.data()), text.size(), 3) != Z_OK) {
    throw std::bad_alloc();
  }
  details.bytes.resize(length);
  return details;
}

std::vector<Result> unpack_details(const Details& details, std::string_view origin) {
  std::string text(details.size, '\0');
  uLongf length = text.size();
  if (uncompress(reinterpret_cast<Bytef*>(text.data()), &length,
                 reinterpret_cast<const Bytef*>(details.bytes.data()),
                 details.bytes.size()) != Z_OK) {
    throw Failure("the store {} is damaged: a run's samples cannot be read", origin);
  }
  std::vector<Result> results;
  for_each_json(text, origin, [&](const Json& json) { results.push_back(read_result(json)); });
  return results;
}

}  // namespace warpwatch::store
