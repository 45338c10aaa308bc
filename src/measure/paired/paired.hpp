#pragma once

#include "analysis/compare/comparison.hpp"
#include "measure/conductor/suite.hpp"

namespace warpwatch {

/// How the two sides share the machine.
enum class Turns {
  rounds,    ///< Both workers are alive, wherever they speak the protocol and fit.
  launches,  ///< One process at a time.
};
template <>
struct Names<Turns> {
  static constexpr std::array list{"rounds", "launches"};
};

}  // namespace warpwatch

// Measures two sides in turns until their verdicts are settled. `need` says what would settle
// one, `paired` decides which cases get the next pair of processes, `suite_pair` runs that pair for
// one suite, and `turns` alternates the rounds of one case.
namespace warpwatch::paired {

struct Plan {
  Thresholds thresholds;
  Turns turns = Turns::rounds;
  std::set<std::string> by_launches;  ///< Names of suites that take Turns::launches regardless.
  std::optional<int> pairs;           ///< Exactly this many for every case, with no stopping rule.
  int repeats = 1;                    ///< With `pairs`: a GPU case's launches in each process.
  int most_pairs = 64;                ///< Under the stopping rule.
  /// Telling one slow launch in eight from chance can take more.
  int most_suspect_pairs = 256;
  int shards = 1;  ///< A case stops only on a verdict that will stand once so many are merged.
  bool across_hardware = false;
  bool by_work = true;  ///< A case may be settled by doing the same work on both sides.

  [[nodiscard]] compare::Options judging() const { return {thresholds, shards, across_hardware}; }
};

struct Outcome {
  Run base;
  Run head;
  bool interrupted = false;  ///< The runs hold what was measured until then.

  /// The verdicts, by the thresholds and the stopping rule that the runs carry.
  [[nodiscard]] compare::Comparison judge() const;
};

/// Suites are matched by name, but two single suites match whatever their
/// names. The session's budget counts from the session's start. Throws if the sides have no case
/// in common.
Outcome measure(conductor::Session& session, const conductor::Suites& base,
                const conductor::Suites& head, const Plan& plan = {});

}  // namespace warpwatch::paired
