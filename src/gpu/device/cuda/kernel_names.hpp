#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "gpu/device/cuda/libraries.hpp"

namespace warpwatch::gpu {

/// CUPTI remembers a kernel's name by its address. Once a module has been unloaded, a new kernel's
/// name may lie there, and its records bear the old one. From then on this learns the names from
/// the driver's calls. Any thread may use it.
class KernelNames {
 public:
  /// Call it for every callback, and for MODULE_UNLOAD_STARTING above all.
  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  /// Turns on the further callbacks that it needs, if there has been an unload. Those of launches
  /// slow them, and can stay off while nothing is recorded.
  void listen(CUpti_SubscriberHandle subscriber, bool launches) const;

  /// The mangled name. Ask once for each record.
  const char* of(const CUpti_ActivityKernel9& record);

 private:
  void name_nodes(CUgraph graph);
  void name_clone(const CUpti_GraphData& nodes);
  const char* lasting(std::string_view name);

  std::atomic<bool> doubtful_ = false;
  std::mutex mutex_;
  std::set<std::string, std::less<>> names_;
  std::map<std::uint64_t, const char*> launches_;  ///< By correlation id.
  std::map<std::uint64_t, const char*> nodes_;     ///< By node id.
};

}  // namespace warpwatch::gpu
