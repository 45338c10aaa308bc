#include "project/ci/samples_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/error.hpp"
#include "data/formats/gzip.hpp"

// The file is gzipped. For each launch it has the number of rounds, and for each round the number
// of samples and then the samples. Counts have 32 bits, and all is in little-endian order.
namespace warpwatch::ci {
namespace {

constexpr const char* kTag = "samples_file";
/// Up to here they take about 20 MB as JSON.
constexpr std::size_t kMostSamplesAsJson = 1'000'000;

using Count = std::uint32_t;

/// Those that a run file holds, in its order.
std::vector<Launch*> launches_of(std::span<Run> runs) {
  std::vector<Launch*> launches;
  for (auto& run : runs) {
    for (auto& result : run.results) {
      if (result.status != Status::ok) continue;
      for (auto& launch : result.launches) launches.push_back(&launch);
    }
  }
  return launches;
}

void write_count(formats::GzipFile& file, std::size_t count) {
  const auto narrow = static_cast<Count>(count);
  file.write(std::as_bytes(std::span(&narrow, 1)));
}

/// Reads a file that the measured code could have written.
class SampleReader {
 public:
  SampleReader(const std::filesystem::path& path, std::uintmax_t& room)
      : name_(path.filename()), file_(path, "r", name_), room_(&room) {}

  /// Reads a count, and makes that many items.
  template <class Item>
  std::vector<Item> items() {
    Count count = 0;
    fill(std::span(&count, 1));
    if (count == 0) fail();
    if (count > *room_ / sizeof(Item)) throw Error("{}: the samples are too many", name_);
    *room_ -= count * sizeof(Item);
    return std::vector<Item>(count);
  }

  std::vector<double> round() {
    auto samples = items<double>();
    fill(std::span(samples));
    if (!std::ranges::all_of(samples, [](double x) { return std::isfinite(x); })) fail();
    return samples;
  }

  void require_end() {
    if (std::byte more{}; file_.read({&more, 1}) > 0) fail();
  }

 private:
  template <class Item>
  void fill(std::span<Item> items) {
    if (file_.read(std::as_writable_bytes(items)) != items.size_bytes()) fail();
  }

  [[noreturn]] void fail() const { throw Error("{} does not hold these results' samples", name_); }

  std::string name_;
  formats::GzipFile file_;
  std::uintmax_t* room_;
};

}  // namespace

void move_samples_to(const std::filesystem::path& file, std::span<Run> runs) {
  const auto launches = launches_of(runs);
  std::size_t samples = 0;
  for (const auto* launch : launches) {
    for (const auto& round : launch->rounds) samples += round.size();
  }
  if (samples <= kMostSamplesAsJson) return;
  formats::GzipFile out(file, "w1", file);
  for (auto* launch : launches) {
    std::erase_if(launch->rounds, [](const auto& round) { return round.empty(); });
    write_count(out, launch->rounds.size());
    for (const auto& round : launch->rounds) {
      write_count(out, round.size());
      out.write(std::as_bytes(std::span(round)));
    }
    launch->rounds = {{stats::trimmed_mean(launch->samples())}};
  }
  out.close();
  for (auto& run : runs) run.tags[kTag] = file.filename();
}

void take_samples_from(const std::filesystem::path& file, std::span<Run> runs,
                       std::uintmax_t& room) {
  std::size_t tagged = 0;
  for (auto& run : runs) tagged += run.tags.erase(kTag);
  if (tagged == 0) return;
  if (!is_regular_file(symlink_status(file))) {
    throw Error("{} is missing, or is not a plain file", file.filename().string());
  }
  SampleReader reader(file, room);
  for (auto* launch : launches_of(runs)) {
    launch->rounds = reader.items<std::vector<double>>();
    for (auto& round : launch->rounds) round = reader.round();
  }
  reader.require_end();
}

}  // namespace warpwatch::ci
