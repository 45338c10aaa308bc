#pragma once

#include <map>

#include "gpu/device/cuda/graphs.hpp"
#include "gpu/device/tracer.hpp"

namespace warpwatch::gpu {

/// Reads the arguments and results of launches, copies and allocations from CUPTI's API callbacks.
class LaunchWatch {
 public:
  /// It must see kInstantiations at all times, to know what a graph holds when it is launched.
  void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);
  /// Gives what it has seen so far, and goes on from `next`.
  Launches exchange(Launches next) { return std::exchange(seen_, std::move(next)); }

  /// Of the last function with this mangled name that was seen.
  [[nodiscard]] std::optional<int> local_bytes(const std::string& name) const;

 private:
  void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void read_launch(CUfunction function, void** arguments, void** extra, Launches& into);
  void read_graph(CUgraph graph, Launches& into);

  Launches seen_;
  std::map<CUgraphExec, Launches> graphs_;
  std::map<std::string, int> local_bytes_;
};

}  // namespace warpwatch::gpu
