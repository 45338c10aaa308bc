#include "publish/pprof/pprof.hpp"

#include <cmath>

#include "analysis/hotspots/hotspots.hpp"
#include "core/model/error.hpp"
#include "data/formats/gzip.hpp"
#include "publish/pprof/protobuf.hpp"

// The messages and their field numbers are those of proto/profile.proto in google/pprof.
namespace warpwatch::pprof {
namespace {

enum Field : std::uint8_t {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  default_sample_type = 14,
};

/// A message of whole numbers, by field number.
Message numbers(std::initializer_list<std::pair<unsigned, std::uint64_t>> fields) {
  Message message;
  for (const auto& [field, number] : fields) message.number(field, number);
  return message;
}

std::uint64_t nanoseconds(double seconds) {
  if (!(seconds < 9e9)) throw Error("pprof cannot hold a time of {:g} s", seconds);
  return static_cast<std::uint64_t>(std::llround(1e9 * std::max(seconds, 0.0)));
}

/// Writes each string, mapping, function and location when it is first used, so that their ids
/// count up from one, as Parca demands.
class Encoder {
 public:
  Encoder() {
    text("");
    out_.message(sample_type, numbers({{1, text("samples")}, {2, text("count")}}));
    out_.message(sample_type, numbers({{1, text("gpu_time")}, {2, text("nanoseconds")}}));
    out_.message(period_type, numbers({{1, text("gpu")}, {2, text("cycles")}}));
    out_.number(default_sample_type, text("gpu_time"));
  }

  void add(const CaseId& id, const ProfiledKernel& kernel) {
    const auto case_label = numbers({{1, text("case")}, {2, text(to_string(id))}});
    for (const auto& [at, time] : hotspots::timed_samples(kernel)) {
      // Rounding the running total keeps the sum right for a kernel of a few hundred nanoseconds.
      const auto before = nanoseconds(seconds_);
      Message message;
      message.packed(1, {location_of(kernel, at)});
      message.packed(2, {at.count, nanoseconds(seconds_ += time) - before});
      message.message(3, case_label);
      message.message(3, numbers({{1, text("cuda_stall_reason")}, {2, text(at.stall)}}));
      out_.message(sample, message);
    }
  }

  const std::string& finish(const Run& run, std::uint64_t cycles) {
    out_.number(period, cycles);
    const auto date = run.measured.value_or(date_now()).time_since_epoch();
    out_.number(time_nanos, std::chrono::nanoseconds(date).count());
    out_.number(duration_nanos, nanoseconds(run.seconds.value_or(seconds_)));
    return out_.bytes();
  }

 private:
  std::uint64_t text(const std::string& string) {
    const auto [entry, fresh] = strings_.try_emplace(string, strings_.size());
    if (fresh) out_.text(string_table, string);
    return entry->second;
  }

  /// Offsets count from a kernel's start, so each kernel is a mapping.
  std::uint64_t mapping_of(const ProfiledKernel& kernel) {
    const auto [entry, fresh] =
        mappings_.try_emplace({text(kernel.name), text(kernel.code_hash)}, mappings_.size() + 1);
    if (fresh) {
      // Its limit, file and build id; it has functions, file names and line numbers.
      out_.message(mapping, numbers({{1, entry->second},
                                     {3, std::uint64_t{1} << 32},
                                     {5, text("[gpu]")},
                                     {6, text(kernel.code_hash)},
                                     {7, 1},
                                     {8, 1},
                                     {9, 1}}));
    }
    return entry->second;
  }

  std::uint64_t function_of(const std::string& name, const std::string& file) {
    const auto [entry, fresh] =
        functions_.try_emplace({text(name), text(file)}, functions_.size() + 1);
    // With a system name that is the same, pprof would strip the template arguments.
    if (fresh)
      out_.message(function, numbers({{1, entry->second}, {2, text(name)}, {4, text(file)}}));
    return entry->second;
  }

  std::uint64_t location_of(const ProfiledKernel& kernel, const PcSample& at) {
    const auto in_mapping = mapping_of(kernel);
    const auto in_function = function_of(kernel.name, at.file);
    const auto line = static_cast<std::uint64_t>(std::max(at.line, 0));
    const auto [entry, fresh] =
        locations_.try_emplace({in_mapping, in_function, at.offset, line}, locations_.size() + 1);
    if (fresh) {
      out_.message(location, numbers({{1, entry->second}, {2, in_mapping}, {3, at.offset}})
                                 .message(4, numbers({{1, in_function}, {2, line}})));
    }
    return entry->second;
  }

  Message out_;
  double seconds_ = 0;
  std::map<std::string, std::uint64_t> strings_;
  std::map<std::array<std::uint64_t, 2>, std::uint64_t> mappings_;
  std::map<std::array<std::uint64_t, 2>, std::uint64_t> functions_;
  std::map<std::array<std::uint64_t, 4>, std::uint64_t> locations_;
};

}  // namespace

std::string encode(const Run& run) {
  Encoder encoder;
  std::uint64_t cycles = 0;
  for (const auto& result : run.results) {
    if (!result.profile) continue;
    cycles = result.profile->period;
    for (const auto& kernel : result.profile->kernels) encoder.add(result.id, kernel);
  }
  return formats::gzip(encoder.finish(run, cycles));
}

}  // namespace warpwatch::pprof
