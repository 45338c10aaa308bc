#pragma once

#include "sdk/worker/open_case.hpp"
#include "sdk/worker/sampler.hpp"
#include "sdk/worker/simulated_device.hpp"

namespace warpwatch {

/// Takes a benchmark through one launch on the simulated device.
struct Rig {
  SimulatedDevice device;
  protocol::Method method{Timer::automatic, Cache::cold};
  int host_samples = 0;
  bool compared = false;
  protocol::Opened opened;
  protocol::Round round;
  protocol::Closed closed;

  void run(const std::function<void(State&)>& benchmark) {
    detail::OpenCase open;
    open.serve = [&] {
      const auto sampler =
          worker::gpu_sampler(device, open.workload, {}, method, nullptr, compared);
      opened = sampler->opened();
      method = opened.method;
      device.hits = 0;
      round = sampler->round({100, false, "", host_samples});
      closed = sampler->close();
    };
    State state(open);
    benchmark(state);
  }

  /// A kernel of 40 µs when cold, which reads the first `touched` bytes of its buffer.
  void read(std::size_t bytes, std::size_t touched) {
    run([&](State& state) {
      auto in = state.output<char>(bytes);
      state.measure([&](Call call) { device.launch(40'000, in[call], touched); });
    });
  }
};

}  // namespace warpwatch
