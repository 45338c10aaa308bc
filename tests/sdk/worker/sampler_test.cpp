#include "sdk/worker/sampler.hpp"

#include <gmock/gmock.h>

#include "core/model/error.hpp"
#include "property.hpp"
#include "sdk/worker/rig.hpp"
#include "sdk/worker/rotation.hpp"

namespace warpwatch {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto all_are(double seconds) { return Each(DoubleNear(seconds, 1e-12)); }
auto one_warning(const char* kind) { return ElementsAre(Field(&Warning::kind, WarningKind(kind))); }

PROPERTY(Sampler, NoColdCallFindsItsDataInTheCache, ()) {
  const std::size_t bytes = *rc::gen::inRange(1, 4)
                            << *rc::gen::resize(100, rc::gen::inRange(6, 21));
  Rig rig;
  rig.device.memory = bytes * *rc::gen::element(2, 8, 10'000);
  rig.read(bytes, bytes);
  RC_ASSERT(rig.device.hits == 0);
}

TEST(Sampler, OwnedBuffersRotateAndAreTimedByCupti) {
  Rig rig;
  rig.read(1 << 18, 1 << 18);
  EXPECT_EQ(rig.method, (protocol::Method{Timer::cupti, Cache::rotate, true, true}));
  EXPECT_THAT(rig.round.samples, all_are(40e-6));
  EXPECT_THAT(rig.closed.kernels, ElementsAre(Field(&Kernel::count, 1)));
  EXPECT_TRUE(rig.round.wall.empty());
}

TEST(Sampler, AHotCaseKeepsOneCopy) {
  Rig rig;
  rig.method.cache = Cache::hot;
  rig.read(1 << 18, 1 << 18);
  EXPECT_THAT(rig.round.samples, all_are(20e-6));
}

TEST(Sampler, ABodyThatTouchesASliverOfItsBufferIsFlushed) {
  Rig rig;
  rig.read(1 << 22, 64);
  EXPECT_EQ(rig.method.cache, Cache::flush);
  EXPECT_EQ(rig.device.hits, 0);
}

TEST(Sampler, ALeftOverAddressInTheBlockAroundTheCopiesIsNoForeignPointer) {
  Rig rig;
  rig.run([&](State& state) {
    auto in = state.output<char>(1 << 18);
    state.measure([&](Call call) {
      rig.device.launch(40'000, in[call], 1 << 18);
      const auto first = reinterpret_cast<std::uintptr_t>(in[Call{}]);
      rig.device.left_over({first - 512, 1024});
    });
  });
  EXPECT_EQ(rig.method.cache, Cache::rotate);
}

TEST(Sampler, ASavedOrForeignPointerIsFlushed) {
  const char foreign = 0;
  for (const char* saved : {static_cast<const char*>(nullptr), &foreign}) {
    Rig rig;
    rig.run([&](State& state) {
      auto in = state.output<char>(1 << 18);
      state.measure([&](Call call) {
        if (saved == nullptr) saved = in[call];
        rig.device.launch(1000, in[call], 1 << 18);
        rig.device.launch(1000, saved, 1);
      });
    });
    EXPECT_EQ(rig.method.cache, Cache::flush);
    // In each of the 101 calls, a saved pointer finds only what that call's first kernel read.
    EXPECT_EQ(rig.device.hits, saved == &foreign ? 0 : 101);
  }
}

TEST(Sampler, ABodyThatSynchronizesIsUngatedAndGetsItsWallTime) {
  Rig rig;
  rig.run([&](State& state) {
    state.measure([&] {
      rig.device.launch(1000);
      rig.device.synchronize();
    });
  });
  EXPECT_FALSE(rig.method.gated);
  EXPECT_EQ(rig.round.wall.size(), 100);
  EXPECT_THAT(rig.closed.warnings, one_warning("ungated"));
}

TEST(Sampler, ATimeMeansTheSameWhetherOrNotTheBodyCanBeGated) {
  for (const bool waits : {false, true}) {
    Rig rig;
    rig.device.gap_ns = 1000;
    rig.run([&](State& state) {
      state.measure([&] {
        for (int i = 0; i < 3; ++i) {
          rig.device.launch(1000);
          rig.device.host_works(40'000);
        }
        if (waits) rig.device.synchronize();
      });
    });
    EXPECT_EQ(rig.method.gated, !waits);
    EXPECT_THAT(rig.round.samples, all_are(5e-6));
  }
}

TEST(Sampler, TheHostsGapsCountBesideAWorkerThatCannotCutThem) {
  Rig rig;
  rig.method.gated = false;
  rig.method.host_gaps = true;
  rig.run([&](State& state) {
    state.measure([&] {
      rig.device.launch(1000);
      rig.device.host_works(40'000);
      rig.device.launch(1000);
    });
  });
  EXPECT_THAT(rig.round.samples, all_are(42e-6));
}

TEST(Sampler, TheHostsTimeIsTakenFromCallsThatAreNotTraced) {
  Rig rig;
  rig.host_samples = 5;
  rig.run([&](State& state) {
    auto& open = detail::OpenCase::behind(state);
    open.workload.body = [&](Call /*call*/, std::size_t /*times*/) {
      rig.device.launch(5000);
      return rig.device.is_recording() ? 41e-6 : 40e-6;
    };
    open.serve();
  });
  EXPECT_EQ(rig.round.host, std::vector(5, 40e-6));
  EXPECT_THAT(rig.round.samples, all_are(5e-6));
}

TEST(Sampler, DeviceMemoryIsTheMostThatACallHoldsAtOnce) {
  Rig rig;
  const std::vector<char> heap(6000);
  rig.run([&](State& state) {
    auto in = state.output<char>(1 << 18);
    state.measure([&](Call call) {
      rig.device.allocated(heap.data(), 1000);
      rig.device.allocated(&heap[1000], 2000);
      rig.device.freed(heap.data());
      rig.device.allocated(&heap[3000], 500);
      rig.device.launch(1000, &heap[3000], 1);
      rig.device.launch(40'000, in[call], 1 << 18);
      rig.device.freed(&heap[1000]);
      rig.device.freed(&heap[3000]);
    });
  });
  ASSERT_THAT(rig.closed.metrics, ElementsAre(Field(&Result::metric, "device_memory")));
  EXPECT_EQ(rig.closed.metrics[0].value, 3000);
  EXPECT_TRUE(rig.closed.metrics[0].exact);
  EXPECT_EQ(rig.method.cache, Cache::rotate);
}

TEST(Sampler, ABodyThatTakesMuchFromCudaIsFlushed) {
  const std::vector<char> heap(1 << 18);
  Rig rig;
  rig.run([&](State& state) {
    auto in = state.input<char>(1 << 18);
    state.measure([&](Call call) {
      rig.device.allocated(heap.data(), heap.size());
      rig.device.launch(20'000, in[call], 1 << 18);
      rig.device.launch(20'000, heap.data(), heap.size());
      rig.device.freed(heap.data());
    });
  });
  EXPECT_EQ(rig.method.cache, Cache::flush);
  EXPECT_THAT(rig.round.samples, all_are(40e-6));
}

TEST(Sampler, AFlushLeavesTheCacheAsDirtyAsTheBodyWould) {
  const std::vector<char> heap(1 << 20);
  const auto share_after = [&](const std::function<void(SimulatedDevice&)>& body) {
    Rig rig;
    rig.run([&](State& state) { state.measure([&] { body(rig.device); }); });
    EXPECT_EQ(rig.method.dirty, rig.device.dirty);
    return rig.device.dirty;
  };
  EXPECT_EQ(share_after([&](auto& gpu) { gpu.launch(9000, heap.data(), 1 << 19); }), 0);
  EXPECT_EQ(share_after([&](auto& gpu) { gpu.write(9000, heap.data(), 1 << 19); }), 0.5);
  EXPECT_EQ(share_after([&](auto& gpu) { gpu.write(2000, heap.data(), 64); }), 0);
  // A temporary is written and read again: one part in four, beside twice as many weights.
  const auto with_temporary = [&](std::size_t bytes) {
    return share_after([&](auto& gpu) {
      gpu.allocated(&heap[1 << 19], bytes);
      gpu.launch(9000, heap.data(), 2 * bytes);
    });
  };
  EXPECT_EQ(with_temporary(1 << 16), 0.25);
  EXPECT_DOUBLE_EQ(with_temporary(1 << 18), 0.35);
}

TEST(Sampler, TheCostOfTracingIsLeftOut) {
  Rig rig;
  rig.device.tracing_cost_ns = 3000;
  rig.read(1 << 18, 1 << 18);
  EXPECT_EQ(rig.method.traced, false);
  EXPECT_THAT(rig.round.samples, all_are(40e-6));
  EXPECT_THAT(rig.closed.kernels, ElementsAre(Field(&Kernel::time, DoubleNear(40e-6, 1e-12))));
}

TEST(Sampler, WithoutCuptiTheTimerIsDelayedAndLabelled) {
  Rig rig;
  rig.device.has_cupti = false;
  rig.read(1 << 18, 1 << 18);
  EXPECT_EQ(rig.method, (protocol::Method{Timer::delayed, Cache::flush, true, {}, 0}));
  EXPECT_THAT(rig.round.samples, all_are(42e-6));
  EXPECT_THAT(rig.closed.warnings, one_warning("timer"));
}

TEST(Sampler, ABodyThatCannotBeCapturedFallsBack) {
  Rig rig;
  rig.method.timer = Timer::graph;
  rig.read(1 << 18, 1 << 18);
  EXPECT_EQ(rig.method.timer, Timer::delayed);
  EXPECT_THAT(rig.closed.warnings, one_warning("timer"));
}

TEST(Sampler, ABodyThatLaunchesNothingFails) {
  for (const bool cupti : {true, false}) {
    Rig rig;
    rig.device.has_cupti = cupti;
    EXPECT_THAT([&] { rig.run([](State& state) { state.measure([] {}); }); },
                ThrowsMessage<Error>(HasSubstr("launched nothing")));
  }
}

TEST(Sampler, EveryCallFindsItsCopyRestored) {
  Rig rig;
  std::set<std::size_t> copies;
  rig.run([&](State& state) {
    auto values = state.inout(std::vector<int>(1 << 16, 7));
    state.measure([&](Call call) {
      copies.insert(call.copy);
      EXPECT_EQ(values[call][100]++, 7);
      rig.device.launch(40'000, values[call], 1 << 18);
    });
  });
  EXPECT_EQ(copies.size(), 9);
}

TEST(Ring, DeclaredBytesBelowTheBuffersSizeAskForMoreCopies) {
  worker::Workload workload;
  workload.buffers.push_back({{.bytes = 1 << 20}});
  EXPECT_EQ(worker::plan_ring(workload, 1 << 20, 1 << 30), (worker::Ring{3, false}));
  workload.bytes = 1 << 18;
  EXPECT_EQ(worker::plan_ring(workload, 1 << 20, 1 << 30), (worker::Ring{9, false}));
}

}  // namespace
}  // namespace warpwatch
