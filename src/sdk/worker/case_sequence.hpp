#pragma once

#include <set>

#include "core/os/wait.hpp"
#include "gpu/device/device.hpp"

namespace warpwatch::worker {

/// The GPU cases of one process, one after another: what is done between them, and what is known of
/// the one that is open.
class CaseSequence {
 public:
  /// A case that has been open before gets other memory.
  void begin(gpu::Device& device, const CaseId& id);
  void end();
  /// In place of `end`, after a failure: whether the GPU is in working order, and has its memory
  /// back.
  bool end_after_failure();

  /// Whether the open case has timed kernels itself. What an autotuner chose lasts for the process.
  [[nodiscard]] bool is_tuned() const;
  /// Whether another process was running kernels when we last listened.
  bool has_neighbour();

 private:
  gpu::Device* device_ = nullptr;  // Set while a case is open.
  std::set<CaseId> since_shift_;
  double free_before_ = 0;
  std::size_t timings_before_ = 0;
  double listened_ = -os::kForever;
  double pause_ = 0.125;
  bool has_neighbour_ = false;
};

}  // namespace warpwatch::worker
