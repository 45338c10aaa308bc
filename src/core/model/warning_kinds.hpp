#pragma once

#include "core/model/warning.hpp"

// The kinds of warning that warpwatch gives. Run files and the docs show the words, so they stay.
namespace warpwatch::warn {

// A measured case.
inline constexpr OwnWarning kAbovePeak{"above-peak"};
inline constexpr OwnWarning kThrottled{"throttled"};
inline constexpr OwnWarning kUnsettled{"unsettled"};
inline constexpr OwnWarning kSharedGpu{"shared-gpu"};
inline constexpr OwnWarning kRecords{"records"};
inline constexpr OwnWarning kDebugBuild{"debug-build"};
inline constexpr OwnWarning kLateGate{"late-gate"};
inline constexpr OwnWarning kTimer{"timer"};
inline constexpr OwnWarning kUngated{"ungated"};
inline constexpr OwnWarning kNotCold{"not-cold"};
inline constexpr OwnWarning kUnchecked{"unchecked"};
inline constexpr OwnWarning kHostBound{"host-bound"};
inline constexpr OwnWarning kUnlike{"unlike"};
inline constexpr OwnWarning kClocksNotHeld{"clocks-not-held"};
inline constexpr OwnWarning kInterrupted{"interrupted"};

// A comparison.
inline constexpr OwnWarning kDifferentGpu{"different-gpu"};
inline constexpr OwnWarning kDifferentMachine{"different-machine"};
inline constexpr OwnWarning kDifferentDriver{"different-driver"};
inline constexpr OwnWarning kDifferentTimer{"different-timer"};
inline constexpr OwnWarning kDifferentCache{"different-cache"};
inline constexpr OwnWarning kDifferentGating{"different-gating"};
inline constexpr OwnWarning kOutliers{"outliers"};
inline constexpr OwnWarning kWholeLaunches{"whole-launches"};
inline constexpr OwnWarning kFailedRepeat{"failed-repeat"};
inline constexpr OwnWarning kEditedBenchmark{"edited-benchmark"};
inline constexpr OwnWarning kOneSided{"one-sided"};
inline constexpr OwnWarning kNoAck{"no-ack"};
inline constexpr OwnWarning kNoMatch{"no-match"};
inline constexpr OwnWarning kDamaged{"damaged"};
inline constexpr OwnWarning kSetTime{"set-time"};

// Revisions, baselines and shards.
inline constexpr OwnWarning kOtherChanges{"other-changes"};
inline constexpr OwnWarning kUncommitted{"uncommitted"};
inline constexpr OwnWarning kSameCode{"same-code"};
inline constexpr OwnWarning kSubstitute{"substitute"};
inline constexpr OwnWarning kBadBaseline{"bad-baseline"};
inline constexpr OwnWarning kUnsureBaseline{"unsure-baseline"};
inline constexpr OwnWarning kOtherArguments{"other-arguments"};
inline constexpr OwnWarning kDifferentMethod{"different-method"};
inline constexpr OwnWarning kSameCommit{"same-commit"};
inline constexpr OwnWarning kSeveralMachines{"several-machines"};
inline constexpr OwnWarning kMissingShard{"missing-shard"};
inline constexpr OwnWarning kFatal{"fatal"};

// Tracing and profiling.
inline constexpr OwnWarning kNotRecorded{"not-recorded"};
inline constexpr OwnWarning kNoTimeline{"no-timeline"};
inline constexpr OwnWarning kTimelineFull{"timeline-full"};
inline constexpr OwnWarning kProgramFailed{"program-failed"};
inline constexpr OwnWarning kDropped{"dropped"};
inline constexpr OwnWarning kUnfinished{"unfinished"};
inline constexpr OwnWarning kSeveralGpus{"several-gpus"};
inline constexpr OwnWarning kOpenRange{"open-range"};
inline constexpr OwnWarning kPooled{"pooled"};
inline constexpr OwnWarning kGraphNodes{"graph-nodes"};
inline constexpr OwnWarning kSamplesLost{"samples-lost"};
inline constexpr OwnWarning kStaleSource{"stale-source"};
inline constexpr OwnWarning kAllShapes{"all-shapes"};
inline constexpr OwnWarning kNoCounters{"no-counters"};
inline constexpr OwnWarning kNoProfile{"no-profile"};

// Other tools' files.
inline constexpr OwnWarning kNamesake{"namesake"};
inline constexpr OwnWarning kRounded{"rounded"};
inline constexpr OwnWarning kExit{"exit"};
inline constexpr OwnWarning kDate{"date"};
inline constexpr OwnWarning kSamples{"samples"};
inline constexpr OwnWarning kNote{"note"};

}  // namespace warpwatch::warn
