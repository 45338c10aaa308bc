#include "sdk/worker/stopwatch.hpp"

#include <algorithm>

#include "core/os/wait.hpp"

namespace warpwatch::worker {
namespace {

constexpr std::size_t kCallsInHotGraph = 32;  // Enough to hide the cost of launching the graph.
constexpr int kOverheadSamples = 20;
constexpr int kKernelsInGapChain = 16;

}  // namespace

Stopwatch::Stopwatch(gpu::Device& device, const Workload& workload, const Operands& operands,
                     Rotation& rotation, const ProbeResult& probed)
    : device_(device),
      workload_(workload),
      operands_(operands),
      rotation_(rotation),
      probed_(probed) {}

void Stopwatch::trace(bool on) {
  auto* const tracer = device_.tracer();
  if (tracer == nullptr) return;
  const bool was_on = tracer->is_recording();
  tracer->record(on);
  // CUPTI patches a graph for tracing when it is launched, and 13.0 has faulted the GPU when graphs
  // met tracing that was turned off and on. So no copy's graph stays patched while it is off.
  if (was_on && !on && probed_.seen.has_graph && rotation_.lap() > 1) {
    pass(rotation_.lap());
  }
}

bool Stopwatch::use(Timer timer, bool gated) {
  trace(timer == Timer::cupti);
  if (timer == Timer::graph) {
    if (probed_.seen.has_graph) return false;
    // Nothing untimed can come between a graph's calls, so it holds one lap unless all are alike.
    const bool alike = rotation_.mode() == Cache::hot && !operands_.need_reset();
    const std::size_t calls = alike ? kCallsInHotGraph : rotation_.lap();
    graph_ = device_.capture([&] {
      for (std::size_t i = 0; i < calls; ++i) {
        workload_.body(operands_.call(i % rotation_.lap()), 1);
        if (workload_.keep) workload_.keep(operands_.kept);
      }
    });
    if (!graph_) return false;
    calls_in_graph_ = calls;
    rotation_.go_on_from(0);
  }
  timer_ = timer;
  discount_ = 0;
  sample_seconds_ = os::kForever;
  gated_ = gated;
  return true;
}

void Stopwatch::resume() { trace(timer_ == Timer::cupti); }

double Stopwatch::events_overhead() {
  Workload empty;
  empty.body = [&](Call /*call*/, std::size_t /*times*/) {
    device_.launch_empty_kernel();
    return 0.0;
  };
  const Operands none(device_, empty, 1, device_.stream());
  Rotation hot(device_, none, {});
  const ProbeResult plain{.gate_seconds = probed_.gate_seconds};
  Stopwatch stopwatch(device_, empty, none, hot, plain);
  const auto time = [&](Timer timer) {
    stopwatch.use(timer, true);
    const auto round = stopwatch.time(kOverheadSamples, false);
    return round.samples.empty() ? 0 : stats::trimmed_mean(round.samples);
  };
  trace(false);
  const double untraced = time(Timer::delayed);
  return untraced - time(Timer::cupti);
}

void Stopwatch::use_untraced(bool roughly) {
  auto& known = device_.events_overhead;
  if (!known || !roughly) known = events_overhead();
  use(Timer::delayed, true);
  discount_ = *known;
}

std::optional<CUstream_st*> Stopwatch::only_stream() const {
  const auto& streams = probed_.seen.streams;
  if (streams.empty() || std::ranges::count(streams, streams[0]) != std::ssize(streams)) return {};
  // A stream of the body's own may be gone by now, or not wait for the gate.
  if (streams[0] != nullptr && streams[0] != device_.stream()) return {};
  return streams[0];
}

void Stopwatch::queue_control(CUstream_st* stream) {
  auto& tracer = *device_.tracer();
  device_.close_gate(probed_.gate_seconds);
  tracer.begin(false);
  for (int i = 0; i < kKernelsInGapChain; ++i) device_.launch_control_kernel(stream);
  tracer.end();
  device_.open_gate();
  device_.synchronize();
}

void Stopwatch::leave_out_host_gaps() {
  auto& tracer = *device_.tracer();
  tracer.record(true);
  auto* const stream = only_stream().value_or(device_.stream());
  device_.launch_control_kernel(stream);
  queue_control(stream);
  const auto gaps = tracer.take_spans().at(0).gaps;
  longest_gap_ns_ =
      gaps.empty() ? 0 : static_cast<std::uint64_t>(stats::median({gaps.begin(), gaps.end()}));
  resume();
}

void Stopwatch::keep_gaps() {
  if (probed_.has_several_launches()) control_stream_ = only_stream();
  if (!control_stream_) return;
  device_.launch_control_kernel(*control_stream_);  // Loading it would wait for a gate.
  device_.synchronize();
}

std::optional<Gaps> Stopwatch::gaps() const {
  if (gaps_.empty()) return std::nullopt;
  return Gaps{stats::trimmed_mean(gaps_),
              controls_.empty() ? std::nullopt : std::optional(stats::median(controls_))};
}

std::vector<double> Stopwatch::host_times(int samples) {
  trace(false);
  std::vector<double> times(samples);
  for (auto& time : times) {
    // A graph is a whole lap, so the ring must not move.
    const auto call = graph_ ? operands_.call(0) : rotation_.next();
    const double start = os::now();
    const double reported = workload_.body(call, 1);
    time = reported > 0 ? reported : os::now() - start;
    device_.synchronize();
    operands_.reset(call);
  }
  resume();
  return times;
}

Stopwatch::CallTimes Stopwatch::read(bool summed) {
  const bool by_events =
      timer_ == Timer::events || timer_ == Timer::delayed || timer_ == Timer::graph;
  const double began = os::now();
  std::vector<Call> calls(calls_in_graph_);
  std::ranges::generate(calls, [&] { return rotation_.next(); });

  if (gated_) device_.close_gate(probed_.gate_seconds);
  if (timer_ == Timer::cupti) device_.tracer()->begin(summed);
  if (by_events) device_.record_start();
  const double start = os::now();
  double reported = 0;
  if (graph_) {
    graph_();
  } else {
    reported = workload_.body(calls.front(), 1);
  }
  if (by_events) device_.record_stop();
  if (gated_) device_.open_gate();
  device_.synchronize();
  const double wall = os::now() - start;
  if (timer_ == Timer::cupti) device_.tracer()->end();

  calls_ += summed ? 1 : 0;
  late_ += summed && gated_ && device_.gate_timed_out() ? 1 : 0;
  for (const auto call : calls) operands_.reset(call);
  sample_seconds_ = std::min(sample_seconds_, os::now() - began);
  if (by_events)
    return {
        std::max(0.0, device_.recorded_seconds() - discount_) / static_cast<double>(calls.size()),
        wall};
  return {timer_ == Timer::manual ? reported : wall, wall};
}

protocol::Round Stopwatch::time(int samples, bool summed, const std::function<void(int)>& before) {
  std::vector<CallTimes> readings(samples);
  for (int i = 0; i < samples; ++i) {
    if (before) before(i);
    readings[i] = read(summed);
  }
  const bool with_gaps = summed && timer_ == Timer::cupti && control_stream_;
  const bool controlled = with_gaps && !probed_.seen.has_graph;
  if (controlled) queue_control(*control_stream_);
  auto spans = timer_ == Timer::cupti ? device_.tracer()->take_spans() : std::vector<gpu::Span>();
  // Those of a rehearsal come first.
  if (!spans.empty()) spans.erase(spans.begin(), spans.end() - samples - (controlled ? 1 : 0));
  if (controlled && !spans.back().spoilt && spans.back().gaps.size() + 1 == kKernelsInGapChain) {
    const auto& chain = spans.back().gaps;
    controls_.push_back(stats::trimmed_mean({chain.begin(), chain.end()}) / 1e9);
  }
  const bool with_wall = !gated_ && (timer_ == Timer::cupti || timer_ == Timer::events);

  protocol::Round round;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if (timer_ == Timer::cupti) {
      if (spans.at(i).spoilt || spans[i].activities == 0) continue;
      readings[i].time = spans[i].seconds(longest_gap_ns_);
      if (with_gaps) gaps_.push_back(readings[i].time - spans[i].seconds(0));
    }
    round.samples.push_back(readings[i].time);
    if (with_wall) round.wall.push_back(readings[i].wall);
  }
  return round;
}

void Stopwatch::rehearse() {
  for (int i = 0; i < 2; ++i) read(false);
}

void Stopwatch::pass(std::size_t calls) {
  // A graph is a whole lap, and must begin at the lap's beginning.
  for (std::size_t i = 0; i < calls && graph_; i += calls_in_graph_) read(false);
  for (std::size_t i = 0; i < calls && !graph_; ++i) {
    const auto call = rotation_.next();
    workload_.body(call, 1);
    // Waiting for each call would treble the time of a lap of small ones.
    if (i + 1 == calls || probed_.leaves_stream || operands_.need_reset()) device_.synchronize();
    operands_.reset(call);
  }
}

}  // namespace warpwatch::worker
