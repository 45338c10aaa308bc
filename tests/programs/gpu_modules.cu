// Cases that each load a module of their own, and unload it.
#include <warpwatch/bench.hpp>

#include "spin_module.cuh"

void loaded(warpwatch::State& state) {
  const SpinModule module(state.param<int>("us"), state.param<int>("in_graph") == 1);
  state.measure([&](warpwatch::Call call) { module.launch(call.stream); });
  module.unload();
}
WARPWATCH(loaded).axis("in_graph", {0, 1}).axis("us", {11, 12, 13, 14, 15, 16, 17, 18});
