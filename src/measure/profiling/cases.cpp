#include "measure/profiling/cases.hpp"

#include <cmath>

#include "analysis/hotspots/hotspots.hpp"
#include "core/model/json.hpp"
#include "core/model/units.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/os/files.hpp"
#include "core/text/log.hpp"
#include "measure/adapters/gpu_choice.hpp"
#include "measure/adapters/suites.hpp"
#include "measure/profiling/counting.hpp"

namespace warpwatch::profiling {
namespace {

constexpr double kSampledSeconds = 0.5;  // For each case.

constexpr int kCountedCalls = 12;  // Enough for a CountingPlan to settle, and read each counter.

/// Keeps a case's kernels running for the library that is injected into its process: for some
/// seconds, or at least for kCountedCalls if that is zero.
class CallingPass final : public conductor::Pass {
 public:
  CallingPass(const Result& timed, double seconds) : timed_(timed), seconds_(seconds) {}

  /// That library holds CUPTI. A gate would be sampled too, and would hold up a counted launch.
  [[nodiscard]] protocol::Method method() const override {
    return {Timer::events, timed_.cache.known()};
  }

  void run(conductor::CaseMeasurement& open_case) override {
    if (!timed_.gated && timed_.kernels.empty()) {
      throw protocol::CaseEnded(Status::skipped,
                                "it runs on the host, so there is nothing to sample");
    }
    constexpr double kRequestSeconds = 0.02;
    constexpr double kMostCalls = 256;
    if (seconds_ == 0 && open_case.is_timed()) open_case.call(kCountedCalls);
    const double end = os::now() + seconds_;
    while (open_case.is_timed() && os::now() < end) {
      open_case.call(static_cast<int>(
          std::clamp(kRequestSeconds / open_case.sample_seconds(), 1.0, kMostCalls)));
    }
  }

 private:
  const Result& timed_;
  double seconds_;
};

/// The process has gone when this returns, so its last samples are written.
void run_case(conductor::Session& session, Target target, const Environment& injected,
              const Result& timed, double seconds) {
  for (const auto& [name, value] : injected) target.program.command.environment[name] = value;
  target.program.for_one_pass = true;
  const auto suite = adapters::open_suite(session, target.program, target.import_defaults);
  const auto cases = suite->cases();
  const auto id = std::ranges::find_if(cases, [&](const CaseId& own) {
    return own.name == timed.id.name && own.params == timed.id.params;
  });
  if (id == cases.end()) throw Error("the program no longer lists the case");
  if (CallingPass pass(timed, seconds); suite->run_pass(*id, pass)) return;
  if (!suite->is_divisible() && cases.size() > 1 && timed.kernels.empty()) {
    throw Error("the program cannot run one case alone; use `warpwatch profile -- COMMAND`");
  }
  suite->launch([&](const CaseId& own) { return own == *id; },
                [](const std::vector<Result>& results) {
                  if (results.front().status != Status::ok) throw Error("{}", results[0].reason);
                });
}

void profile_case(conductor::Session& session, const Target& target, const SamplingOptions& options,
                  Result& result, std::vector<Warning>& warnings) {
  if (result.status != Status::ok) throw protocol::CaseEnded(result.status, result.reason);
  if (result.unit != "s") throw protocol::CaseEnded(Status::skipped, "it reports no time");
  const auto& command = target.program.command;
  auto sampled = sample_case(session, target, result, options);
  add_sources(sampled, options.find_sources(sampled.profile, command), command);
  result.profile = std::move(sampled.profile);
  for (const auto& warning : sampled.warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
}

}  // namespace

hotspots::SourceFiles SamplingOptions::find_sources(const Profile& profile,
                                                    const os::Command& command) const {
  std::vector<std::filesystem::path> folders(source_folders.begin(), source_folders.end());
  folders.push_back(command.directory / ".");
  return hotspots::find_sources(profile, folders);
}

SampledCommand sample_command(conductor::Session& session, os::Command command,
                              os::Process::Output output, const SamplingOptions& options) {
  const Sampling sampling(options.period_log2);
  const auto& device = session.settings.device;
  if (const auto gpu = adapters::find_gpu(command, device.value_or(0))) session.claim(*gpu);
  if (device) adapters::show_only_device(command, *device);
  const auto ran = sampling.run(command, output, session.settings.timeout.value_or(os::kForever));
  try {
    return {sampling.collect(), ran};
  } catch (const Error& error) {
    if (ran.interrupted) throw os::Interrupted();
    throw Error("{}{}{}", ran.failure, ran.failure.empty() ? "" : "; ", error.what());
  }
}

trace_data::CountedLaunches count_command(conductor::Session& session, os::Command command,
                                          const std::vector<Kernel>& shapes,
                                          const SamplingOptions& options,
                                          std::vector<Warning>& warnings) {
  const auto& settings = session.settings;
  if (settings.device) adapters::show_only_device(command, *settings.device);
  return count_launches(shapes, options.counters, warnings, [&](const Injection& injection) {
    const auto ran =
        injection.run(command, session.output(), settings.timeout.value_or(os::kForever));
    if (ran.interrupted) throw os::Interrupted();
    if (!ran.failure.empty()) throw Error("{}", ran.failure);
  });
}

Sampled sample_case(conductor::Session& session, const Target& target, const Result& timed,
                    const SamplingOptions& options) {
  if (target.traced) {
    auto [sampled, ran] =
        sample_command(session, target.program.command, session.output(), options);
    if (ran.interrupted) throw os::Interrupted();
    if (!ran.failure.empty()) throw Error("{}", ran.failure);
    sampled.profile = profile_of_case(sampled.profile, timed);
    return sampled;
  }
  const Sampling sampling(options.period_log2);
  run_case(session, target, sampling.environment(), timed, kSampledSeconds);
  auto sampled = sampling.collect();
  sampled.profile = profile_of_case(sampled.profile, timed);
  const auto& shapes = timed.kernels.empty() ? sampled.launched : timed.kernels;
  add_counters(
      sampled.profile, shapes,
      count_launches(shapes, options.counters, sampled.warnings, [&](const Injection& injection) {
        run_case(session, target, injection.environment(), timed, 0);
      }));
  return sampled;
}

void profile_functions(conductor::Session& session, Target target, const std::set<CaseId>& cases,
                       Run& run) {
  const os::TempDir folder;
  const auto file = folder.path() / "functions.json";
  // python/warpwatch/_functions.py writes it as each case closes.
  target.program.command.environment["WARPWATCH_FUNCTIONS"] = file;
  target.program.for_one_pass = true;
  const auto keep = [&](const CaseId& id, const Json& metrics) {
    for (auto& result : run.results) {
      const auto functions = result.id == id ? metrics.find(result.metric) : std::nullopt;
      if (!functions) continue;
      for (const auto& [name, share] : functions->members())
        result.functions[name] = share.number();
    }
  };
  adapters::open_suite(session, target.program, target.import_defaults)
      ->launch([&](const CaseId& id) { return cases.contains(id); },
               [&](const std::vector<Result>& results) {
                 if (results.empty() || !exists(file)) return;
                 for_each_json(os::read_text(file), file.native(),
                               [&](const Json& json) { keep(results[0].id, json); });
                 remove(file);
               });
}

const Target& target_of(std::span<const Target> targets, const CaseId& id) {
  for (const auto& target : targets) {
    if (targets.size() == 1 || target.program.gives(id)) return target;
  }
  throw Error("stored results cannot be profiled; name the program or its revision");
}

ProfileFailures profile_cases(conductor::Session& session, std::span<const Target> targets,
                              const SamplingOptions& options, Run& run) {
  ProfileFailures failures;
  auto& results = run.results;
  std::set<CaseId> seen;
  for (std::size_t i = 0; i < results.size() && !failures.interrupted; ++i) {
    auto& result = results[i];
    if (!seen.insert(result.id).second) continue;
    log::show({"profiling", i, results.size(), to_string(result.id)});
    try {
      profile_case(session, target_of(targets, result.id), options, result, run.warnings);
    } catch (const std::runtime_error& error) {
      const auto* stopped = dynamic_cast<const protocol::CaseEnded*>(&error);
      const auto text = fmt::format("{}: {}", to_string(result.id), error.what());
      if (stopped != nullptr && stopped->status == Status::skipped) {
        log::say(text);
      } else {
        failures.problems.push_back(text);
      }
    } catch (const os::Interrupted&) {
      failures.interrupted = true;
    }
  }
  return failures;
}

Profile profile_of_case(const Profile& process, const Result& timed) {
  auto call = hotspots::per_call(process, timed);
  if (hotspots::sample_count(call) == 0) {
    throw Error("none of its kernels was sampled; if it has any, shorten --period");
  }
  return call;
}

std::optional<std::filesystem::file_time_type> build_time(const os::Command& command) {
  for (const auto& file : adapters::named_files(command)) {
    if (adapters::holds_gpu_code(file)) return last_write_time(file);
  }
  return std::nullopt;
}

void add_sources(Sampled& sampled, const hotspots::SourceFiles& files, const os::Command& command) {
  hotspots::read_sources(sampled.profile, files);
  const auto built = build_time(command);
  for (const auto& [name, path] : files) {
    if (!built || last_write_time(path) <= *built) continue;
    sampled.warnings.push_back(
        {warn::kStaleSource, fmt::format("{} is newer than the program, so the text shown for its "
                                         "lines may be wrong. Build again.",
                                         path.string())});
  }
}

}  // namespace warpwatch::profiling
