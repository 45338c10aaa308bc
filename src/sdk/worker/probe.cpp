#include "sdk/worker/probe.hpp"

#include <algorithm>

#include "core/model/error.hpp"
#include "core/os/wait.hpp"

namespace warpwatch::worker {
namespace {

constexpr const char* kLaunchesNothing =
    "the body launched nothing on the GPU; for host code, add .host() to the benchmark (in Python, "
    "host=True)";

gpu::Launches watched(gpu::Device& device, const std::function<void()>& queue) {
  if (device.tracer() == nullptr) {
    queue();
    return {};
  }
  auto seen = device.tracer()->watch(queue);
  if (!seen.failure.empty()) throw Error("{}", seen.failure);
  return seen;
}

/// One call between two events, behind a gate.
struct Trial {
  bool blocked = false;  ///< The gate timed out while the body ran.
  bool escaped = false;  ///< Some of its work began before the gate opened.
  double events = 0;
  double tail = 0;  ///< How long the device stayed busy once the stream was idle.
  gpu::Span span;
};

Trial try_gate(gpu::Device& device, double limit, bool may_escape,
               const std::function<void()>& body) {
  auto* tracer = device.tracer();
  if (tracer != nullptr) tracer->begin(false);
  device.close_gate(limit);
  if (tracer != nullptr) {
    tracer->end();
    tracer->begin(true);
  }
  device.record_start();
  body();
  device.record_stop();
  // Work that the gate doesn't hold gets time to show itself.
  for (const double until = os::now() + 200e-6; may_escape && os::now() < until;) {
  }
  device.open_gate();
  device.wait_for_stream();
  const double idle = os::now();
  device.synchronize();
  Trial trial{.blocked = device.gate_timed_out(), .tail = os::now() - idle};
  trial.events = device.recorded_seconds();
  if (tracer != nullptr) {
    tracer->end();
    const auto spans = tracer->take_spans();
    trial.span = spans.at(1);
    constexpr std::uint64_t overlap_ns = 20'000;  // A dependent launch may begin a little early.
    trial.escaped = spans[0].last > overlap_ns && trial.span.first < spans[0].last - overlap_ns;
  }
  return trial;
}

/// Without CUPTI, the only sign of work is that the events are further apart than around nothing.
bool seems_empty(gpu::Device& device, double limit, double events) {
  if (events > 20e-6) return false;
  double nothing = os::kForever;
  for (int i = 0; i < 3; ++i)
    nothing = std::min(nothing, try_gate(device, limit, false, [] {}).events);
  return events < nothing + 0.4e-6;
}

ProbeResult first_calls(gpu::Device& device, const Workload& workload, Operands& operands,
                        Checker& checker) {
  const auto second = operands.call(operands.copies() > 1 ? 1 : 0);
  checker.first_call([&] {
    watched(device, [&] { workload.body(operands.call(0), 1); });
    device.synchronize();
  });

  ProbeResult probed;
  if (workload.begin_watch) workload.begin_watch();
  const auto later = watched(device, [&] {
    const double start = os::now();
    workload.body(second, 1);
    probed.gate_seconds = std::min(5e-3 + 2 * (os::now() - start), 0.1);
    device.synchronize();
    probed.stream_seconds = probed.call_seconds = os::now() - start;
  });
  const auto pool = workload.end_watch ? workload.end_watch() : PoolUse();
  probed.memory = memory_use(device, operands, second, later, pool);
  if (device.tracer() == nullptr && pool.fresh.empty()) probed.memory.peak.reset();
  operands.reset(second);

  probed.seen = later;
  probed.watched_call = second;
  if (operands.copies() == 1) {
    probed.memory.why_not_rotate = workload.buffers.empty() ? "it has none of warpwatch's buffers"
                                                            : "a second copy doesn't fit in memory";
  } else if (device.tracer() == nullptr) {
    probed.memory.why_not_rotate = "without CUPTI its pointers cannot be checked";
  }
  return probed;
}

}  // namespace

ProbeResult probe_operands(gpu::Device& device, const Workload& workload, Operands& operands,
                           Checker& checker) {
  operands.prepare_all();
  ProbeResult probed;
  // One watch around the others, since each takes a fifth of a millisecond to begin and end.
  const auto probe = [&] { probed = first_calls(device, workload, operands, checker); };
  device.tracer() != nullptr ? void(device.tracer()->watch(probe)) : probe();
  return probed;
}

void probe_gate(gpu::Device& device, const Workload& workload, const Operands& operands,
                ProbeResult& probed) {
  const bool traced = device.tracer() != nullptr;
  const auto call = operands.call(0);
  const auto is_ours = [&](CUstream_st* stream) { return stream == device.stream(); };
  const auto& seen = probed.seen;
  const bool may_escape = traced && (seen.has_copies || seen.streams.empty() ||
                                     !std::ranges::all_of(seen.streams, is_ours));
  // A thread that loses its core looks like one that waits, so a doubt has to come every time.
  bool blocks = true;
  bool lingers = true;
  bool escapes = false;
  double events = os::kForever;
  const int most = probed.call_seconds > 0.25 ? 1 : 3;
  for (int tries = 0; tries < most && (blocks || lingers || !traced); ++tries) {
    const auto trial =
        try_gate(device, probed.gate_seconds, may_escape, [&] { workload.body(call, 1); });
    operands.reset(call);
    if (traced && trial.span.activities == 0) throw Error(kLaunchesNothing);
    blocks &= trial.blocked;
    lingers &= trial.tail > 50e-6 || trial.span.seconds() > 1.02 * trial.events + 2e-6;
    escapes |= trial.escaped;
    events = std::min(events, trial.events);
  }
  if (traced) probed.traced = device.tracer()->take_kernels();
  for (const auto& kernel : probed.traced.kernels) probed.busy_seconds += kernel.time;
  probed.stream_seconds = events;
  probed.leaves_stream = lingers || escapes;
  if (blocks) {
    probed.why_no_gate = "it waits for the GPU, or launches more than a stream can queue";
  } else if (escapes) {
    probed.why_no_gate = "it uses a stream that doesn't wait for call.stream";
  } else if (!traced && !lingers && seems_empty(device, probed.gate_seconds, events)) {
    throw Error("{}. Without CUPTI, only work on call.stream is seen", kLaunchesNothing);
  }
}

}  // namespace warpwatch::worker
