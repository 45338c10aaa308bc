#pragma once

#include <set>
#include <span>

#include "analysis/hotspots/sources.hpp"
#include "analysis/limits/counters.hpp"
#include "data/formats/formats.hpp"
#include "measure/conductor/program.hpp"
#include "measure/conductor/session.hpp"
#include "measure/profiling/sampling.hpp"

// Profiles of benchmark cases and of whole commands. A profile takes two runs under the injected
// library, apart from the timed ones: one for PC samples (sampling.hpp), and one for hardware
// counters (counting.hpp).
namespace warpwatch::profiling {

/// A benchmark program, and all that is needed to open it again under the sampler.
struct Target {
  conductor::Program program;
  formats::ImportDefaults import_defaults;
  bool traced = false;  ///< It has no benchmarks, so it can only be run whole.
};

struct SamplingOptions {
  int period_log2 = Sampling::kDefaultPeriod;
  std::vector<std::string> source_folders;
  std::vector<std::string> counters = limits::standard_counters();
  bool counters_chosen = false;  ///< By the user, who thereby lets a command be run twice.

  /// Also looks in the folder that the command runs in.
  [[nodiscard]] hotspots::SourceFiles find_sources(const Profile& profile,
                                                   const os::Command& command) const;
};

struct SampledCommand {
  Sampled sampled;
  CommandOutcome ran;
};

/// Runs a whole command once, when the GPU is free. Throws if that gives no samples.
SampledCommand sample_command(conductor::Session& session, os::Command command,
                              os::Process::Output output, const SamplingOptions& options);

/// Runs the command again, and gives the counters of the longest of these shapes. What goes wrong
/// is a warning, since samples are of use without counters.
trace_data::CountedLaunches count_command(conductor::Session& session, os::Command command,
                                          const std::vector<Kernel>& shapes,
                                          const SamplingOptions& options,
                                          std::vector<Warning>& warnings);

/// Runs one case in processes of its own, and gives the profile of one call. `timed` is that case's
/// result without sampling. Throws if that gives no samples: protocol::CaseEnded, if it is a case
/// to skip.
Sampled sample_case(conductor::Session& session, const Target& target, const Result& timed,
                    const SamplingOptions& options);

/// Launches the program once more, and gives `functions` to the `host_time` and `device_memory` of
/// those of these cases that are its own. Only a Python benchmark has any.
void profile_functions(conductor::Session& session, Target target, const std::set<CaseId>& cases,
                       Run& run);

/// The one whose suite the case is of, or the only one. Throws if there is none.
const Target& target_of(std::span<const Target> targets, const CaseId& id);

struct ProfileFailures {
  /// One for each case that should have a profile, and has none.
  std::vector<std::string> problems;
  bool interrupted = false;
};

/// Gives a profile to each GPU case of a run that was measured from these programs.
ProfileFailures profile_cases(conductor::Session& session, std::span<const Target> targets,
                              const SamplingOptions& options, Run& run);

/// The share of a process's samples that is one call of a case. Throws if there is none.
Profile profile_of_case(const Profile& process, const Result& timed);

/// When the GPU code in a command's program was linked; nothing if it holds none, as a script.
std::optional<std::filesystem::file_time_type> build_time(const os::Command& command);

/// Reads the sources into the profile, and warns of those that are newer than the program.
void add_sources(Sampled& sampled, const hotspots::SourceFiles& files, const os::Command& command);

}  // namespace warpwatch::profiling
