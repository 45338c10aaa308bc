#include "sdk/worker/case_sequence.hpp"

#include <algorithm>
#include <utility>

#include "core/model/error.hpp"

namespace warpwatch::worker {
namespace {

/// A failed case has leaked if the GPU's free memory has fallen by more than this share.
constexpr double kLeakedShare = 1.0 / 16;
/// Listening takes 5 ms, so the pauses between double up to this.
constexpr double kLongestPause = 2;

}  // namespace

void CaseSequence::begin(gpu::Device& device, const CaseId& id) {
  if (!since_shift_.insert(id).second) {
    device.shift_memory();
    since_shift_ = {id};
  }
  if (const auto* tracer = device.tracer()) timings_before_ = tracer->timings();
  device.begin_case();
  free_before_ = static_cast<double>(device.free_bytes());
  device_ = &device;
}

void CaseSequence::end() {
  if (device_ != nullptr) device_->end_case();
  device_ = nullptr;
}

bool CaseSequence::end_after_failure() try {
  auto* const device = std::exchange(device_, nullptr);
  if (device == nullptr) return true;
  device->end_case();
  return static_cast<double>(device->free_bytes()) >= (1 - kLeakedShare) * free_before_;
} catch (const Error&) {
  return false;  // CUDA reports a kernel's fault to every later call.
}

bool CaseSequence::is_tuned() const {
  return device_ != nullptr && device_->tracer() != nullptr &&
         device_->tracer()->timings() != timings_before_;
}

bool CaseSequence::has_neighbour() {
  if (device_ != nullptr && os::now() > listened_ + pause_) {
    has_neighbour_ = device_->is_shared();
    listened_ = os::now();
    pause_ = std::min(2 * pause_, kLongestPause);
  }
  return device_ != nullptr && has_neighbour_;
}

}  // namespace warpwatch::worker
