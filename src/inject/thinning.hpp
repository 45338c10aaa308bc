#pragma once

#include <mutex>
#include <random>

#include "gpu/cuda/libraries.hpp"
#include "inject/notebook.hpp"

namespace warpwatch::inject {

/// Tracing adds a prologue to every warp, which can cost a launch of very many warps a tenth of its
/// time. A profile needs only a kernel's mean time, so most such launches are just counted.
///
/// CUPTI has one switch for the whole process. So this ends for good once two threads launch at
/// once, or the guest uses a graph, whose captured launches run no kernel.
class Thinning {
 public:
  /// Asks for the callbacks that `on_call` needs.
  Thinning(Notebook& notebook, CUpti_SubscriberHandle subscriber);

  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  bool may_skip(const recording::Shape& shape);
  void trace(bool on);

  Notebook& notebook_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::array<int, 3>, std::array<int, 3>>, int> seen_;
  std::minstd_rand random_{1};
  bool launching_ = false;
  bool tracing_ = true;
  bool ended_ = false;
};

}  // namespace warpwatch::inject
