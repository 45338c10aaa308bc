#include "measure/conductor/result_checks.hpp"

#include <algorithm>

#include "core/model/warning_kinds.hpp"

namespace warpwatch::conductor {

void check_against_device(Result& time, const Gpu& gpu, std::optional<double> peak_flops) {
  const auto share_of = [&](std::optional<double> work, double peak) {
    if (!work || peak <= 0 || time.value <= 0) return 0.0;
    const double share = *work / time.value / peak;
    time.peak_share = std::max(share, time.peak_share.value_or(0));
    return share;
  };
  if (share_of(time.bytes, gpu.peak_bytes_per_second) > 1) {
    time.warnings.push_back({warn::kAbovePeak,
                             "more bytes a second than the device's memory can move. Some of the "
                             "data stays in L2, or the declared bytes are too many: check them, or "
                             "use buffers larger than L2."});
  }
  // The peak is that of the clock that CUDA reports. A GeForce boosts beyond it, by up to a fifth.
  const double boost = time.conditions && gpu.max_sm_mhz > 0
                           ? std::max(1.0, 1.0 * time.conditions->sm_mhz_max / gpu.max_sm_mhz)
                           : 1;
  if (share_of(time.flops, boost * peak_flops.value_or(0)) > 1) {
    time.warnings.push_back({warn::kAbovePeak,
                             "more FLOP/s than the device has at the declared precision. Check the "
                             "count, and name the precision in state.flops()."});
  }
  if (time.conditions && !time.conditions->throttling.empty()) {
    time.warnings.push_back(
        {warn::kThrottled,
         fmt::format("the GPU lowered its clock ({}), so this is a sustained time that varies with "
                     "cooling. To judge a change, use `warpwatch compare`, whose sides take turns.",
                     fmt::join(time.conditions->throttling, ", "))});
  }
}

Warning failed_repeat_warning(const std::string& reason) {
  return {
      warn::kFailedRepeat,
      fmt::format("it failed when one process set it up again, on other memory ({}). Unless the "
                  "benchmark keeps something from its first set-up, look for a fault that depends "
                  "on addresses.",
                  reason.substr(0, reason.find('\n')))};
}

Warning unsettled_warning() {
  return {warn::kUnsettled,
          "the times were still drifting after the warm-up. Check that each call does the same "
          "work (see state.reset()), and that nothing else is using the machine."};
}

}  // namespace warpwatch::conductor
