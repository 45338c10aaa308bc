#include "profile/cases.hpp"

#include <cmath>

#include "adapters/device.hpp"
#include "adapters/suites.hpp"
#include "conductor/worker_suite.hpp"
#include "hotspots/hotspots.hpp"
#include "model/units.hpp"

namespace warpwatch::profile {
namespace {

constexpr double kSampledSeconds = 0.5;  // For each case.

void repeat_case(conductor::WorkerSuite& suite, const CaseId& id, const Result& timed) {
  if (!timed.gated && timed.kernels.empty()) {
    throw protocol::Stopped(Status::skipped, "it runs on the host, so there is nothing to sample");
  }
  // The sampler holds CUPTI, and a gate would fill its buffers with samples of waiting.
  suite.impose(id, {Timer::events, from_name<Cache>(timed.cache)});
  auto visit = suite.visit(id);
  const double end = os::now() + kSampledSeconds;
  while (visit.is_timed() && os::now() < end) {
    visit.round(static_cast<int>(std::clamp(0.02 / visit.sample_seconds(), 1.0, 256.0)));
  }
  visit.finish();
}

/// The process has gone when this returns, so its last samples are written.
void run_case(conductor::Session& session, const Target& target, const Result& timed) {
  const auto suite = adapters::open_suite(session, target.program, target.supplied);
  const auto cases = suite->cases();
  const auto id = std::ranges::find_if(cases, [&](const CaseId& own) {
    return own.name == timed.id.name && own.params == timed.id.params;
  });
  if (id == cases.end()) throw Error("the program no longer lists the case");
  if (auto* worker = dynamic_cast<conductor::WorkerSuite*>(suite.get())) {
    return repeat_case(*worker, *id, timed);
  }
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
  if (result.status != Status::ok) throw protocol::Stopped(result.status, result.reason);
  if (result.unit != "s") throw protocol::Stopped(Status::skipped, "it reports no time");
  const auto& command = target.program.command;
  auto sampled = sample_case(session, target, result, options);
  add_sources(sampled, options.find_sources(sampled.profile, command), command);
  result.profile = std::move(sampled.profile);
  for (const auto& warning : sampled.warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
}

}  // namespace

void SamplingOptions::add_to(CommandLine& command) {
  const auto set = [this](const std::string& word) {
    const double cycles = parse_number(word).value_or(0);
    for (int power = Sampling::kShortestPeriod; power <= Sampling::kLongestPeriod; ++power) {
      if (cycles != std::ldexp(1, power)) continue;
      period_log2 = power;
      return;
    }
    throw Error("expected a power of two from {} to 2^{}, such as 4096",
                1 << Sampling::kShortestPeriod, Sampling::kLongestPeriod);
  };
  command.option("--period", "CYCLES", set,
                 fmt::format("Between two samples of a multiprocessor (default {})",
                             1 << Sampling::kDefaultPeriod));
  command.list("--source", "DIR", source_folders,
               "Where to look for source files that are not where they were compiled");
}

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

Sampled sample_case(conductor::Session& session, const Target& target, const Result& timed,
                    const SamplingOptions& options) {
  const Sampling sampling(options.period_log2);
  auto injected = target;
  for (const auto& [name, value] : sampling.environment()) {
    injected.program.command.environment[name] = value;
  }
  run_case(session, injected, timed);
  auto sampled = sampling.collect();
  sampled.profile = profile_of_case(sampled.profile, timed);
  return sampled;
}

const Target& target_of(std::span<const Target> targets, const CaseId& id) {
  for (const auto& target : targets) {
    if (targets.size() == 1 || target.program.suite == id.suite) return target;
  }
  throw Error("stored results cannot be profiled; name the program or its revision");
}

Setbacks profile_cases(conductor::Session& session, std::span<const Target> targets,
                       const SamplingOptions& options, Run& run) {
  Setbacks setbacks;
  auto& results = run.results;
  std::set<CaseId> seen;
  for (std::size_t i = 0; i < results.size() && !setbacks.interrupted; ++i) {
    auto& result = results[i];
    if (!seen.insert(result.id).second) continue;
    session.progress.show("profiling", i, results.size(), to_string(result.id));
    try {
      profile_case(session, target_of(targets, result.id), options, result, run.warnings);
    } catch (const std::runtime_error& error) {
      const auto* stopped = dynamic_cast<const protocol::Stopped*>(&error);
      const auto text = fmt::format("{}: {}", to_string(result.id), error.what());
      if (stopped != nullptr && stopped->status == Status::skipped) {
        session.progress.say(text);
      } else {
        setbacks.problems.push_back(text);
      }
    } catch (const os::Interrupted&) {
      setbacks.interrupted = true;
    }
  }
  return setbacks;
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
        {"stale-source", fmt::format("{} is newer than the program, so the text shown for its "
                                     "lines may be wrong. Build again.",
                                     path.string())});
  }
}

}  // namespace warpwatch::profile
