#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "core/model/json.hpp"
#include "core/model/run.hpp"

// The messages between a conductor and a worker; docs/protocol.md gives the JSON. Old commits
// build old workers, so a later conductor must go on understanding all of this.
namespace warpwatch::protocol {

inline constexpr int kVersion = 1;
inline constexpr const char* kSocketVariable = "WARPWATCH_SOCKET";
/// A worker may make a file named as its socket with this ending. It writes its stack there when it
/// crashes, and when it gets SIGURG.
inline constexpr const char* kStackEnding = ".stack";

struct CaseInfo {
  CaseId id;
  bool needs_gpu = true;
  std::optional<double> timeout;
  std::optional<double> open_timeout;  ///< For opening it, which `timeout` then leaves out.
  std::string version;                 ///< Changes with the benchmark's own source, if known.
  /// Only in a case from a catalog, whose rivals differ from it in the param `impl` alone.
  std::string baseline;
  std::string accepts;  ///< A glob for the names outside that catalog that are worth trying.
  /// It stands for cases that could not be listed, so no filter leaves it out. No message carries
  /// it.
  bool hides_others = false;

  bool operator==(const CaseInfo&) const = default;
};

/// The worker speaks first, with this.
struct Hello {
  std::string suite;
  /// "gpu": it answers FindDevice. "sweep": it answers Share. "script": it lists no cases, and
  /// reaches them one after another, by Next. "recover": it answers Recover.
  std::set<std::string> capabilities;
  std::vector<CaseInfo> cases;
};

/// How a case is timed. In a request, what is absent is left to the benchmark.
struct Method {
  std::optional<Timer> timer;
  std::optional<Cache> cache;
  bool gated = true;
  std::optional<bool> traced;  ///< For `cupti`: see Result::traced.
  /// For `flush`: the share of L2 that it leaves dirty. A worker that doesn't say leaves none.
  std::optional<double> dirty;
  /// Whether an ungated call's time includes the host's gaps. Older workers always include them, so
  /// a newer worker is asked to do the same when it is compared with one.
  bool host_gaps = false;

  bool operator==(const Method&) const = default;
};

/// Asks which GPU this is. It makes no context, so it cannot disturb a run that holds the GPU.
struct FindDevice {
  int index = 0;
};
struct DeviceFound {
  std::optional<Gpu> gpu;
  std::string absence;  ///< Why there is none.
};

/// Makes the context, if the GPU is wanted, and does the program's own set-up.
struct Start {
  bool use_gpu = false;
};
struct Started {};

/// Sets a case up, checks its result, and works out how it can be timed.
struct Open {
  CaseId id;
  Method method;
  bool compared = false;  ///< Closed should give the work.
};
struct Opened {
  Method method;              ///< What will be used. Nothing is absent, `automatic` or `cold`.
  double sample_seconds = 0;  ///< Roughly how long one takes; 0 if there is nothing to time.
  bool power_hungry = false;  ///< It may meet the power cap, which takes a while to act.
  bool warm = false;          ///< The GPU is at its full clock already.
  /// Opening the case again in this process is as good as a fresh one: it gets other memory, and
  /// nothing else is known to vary between processes, but for its gaps.
  bool repeatable = false;
  /// Another tool takes the times. Like those in that tool's files, they name no timer or cache.
  bool foreign = false;
  std::uint8_t timing = 0;  ///< For its results' Method::timing.
};

/// Sets up what the implementations of one operation share, and is answered by Started. Each Open
/// then adds one, and each Close ends the latest; with none left, it ends the sharing.
struct Share {
  CaseId id;  ///< Without `impl`.
  std::optional<Cache> cache;
};

/// A GPU's round of samples that are quicker than this begins with an untimed call, which wakes it.
inline constexpr double kFeelsIdlingSeconds = 5e-3;

struct TimeRound {
  int samples = 0;
  bool warm_up = false;  ///< Its samples will be thrown away, so leave it out of `Closed`.
  std::string impl;      ///< Which of the open implementations; by default the latest.
  int host_samples = 0;  ///< Further calls for `Round::host`, which a worker may leave out.
};
struct Round {
  std::vector<double> samples;
  std::vector<double> wall;  ///< The same calls' wall times, if the body cannot be gated.
  std::optional<Conditions> conditions;
  std::vector<double> host;  ///< How long other calls took to return, on a GPU and untraced.
};

/// Lets the benchmark finish and free its buffers.
struct Close {};
struct Closed {
  std::optional<double> flops;
  std::optional<double> bytes;
  std::optional<double> peak_flops;  ///< Per second, at the declared precision.
  std::vector<Kernel> kernels;
  std::vector<Result> metrics;  ///< `device_memory` and the benchmark's own, each with a value.
  std::vector<Warning> warnings;
  std::optional<Work> work;
  std::optional<Gaps> gaps;
};

/// Lets a script run on from where it stands. Only a worker with the capability "script" takes it.
struct Next {
  std::optional<CaseId> until;  ///< The case to stop at; by default, whichever comes first.
  /// The samples and kernels of the case that it leaves, if that was timed, for the script's own
  /// use.
  std::vector<double> samples;
  std::vector<Kernel> kernels;
};
struct Reached {
  std::optional<CaseInfo>
      at;  ///< The one case that can now be opened; none if the script has ended.
};

/// Follows a failure, and asks whether the process can go on. One that cannot just ends.
struct Recover {};
struct Recovered {};

using Request = std::variant<FindDevice, Start, Share, Open, TimeRound, Close, Next, Recover>;

/// The case was skipped or failed. It can answer any request, and ends the case.
struct CaseEnded : std::runtime_error {
  CaseEnded(Status how, const std::string& reason, Cause why = Cause::benchmark)
      : std::runtime_error(reason), status(how), cause(why) {}

  [[nodiscard]] Result result(const CaseId& id) const {
    return {.id = id, .status = status, .reason = what(), .cause = cause};
  }

  Status status;
  Cause cause;  ///< Known to the conductor alone, so no message carries it.
};

std::string encode(const Request& request);
std::string encode(const Hello& hello);
std::string encode(const DeviceFound& found);
std::string encode(const Started& started);
std::string encode(const Opened& opened);
std::string encode(const Round& round);
std::string encode(const Closed& closed);
std::string encode(const Reached& reached);
std::string encode(const Recovered& recovered);
std::string encode(const CaseEnded& stopped);

/// Throws CaseEnded if the line is that, and Error if it is malformed.
template <class Message>
Message decode(std::string_view line);

}  // namespace warpwatch::protocol
