#pragma once

#include "measure/protocol/messages.hpp"
#include "sdk/worker/probe.hpp"
#include "sdk/worker/rotation.hpp"

namespace warpwatch::worker {

/// Times calls on the GPU, one at a time and with the device idle between them. One sample is:
///
///     ready the cache, close the gate, start the timer, call the body,
///     stop the timer, open the gate, wait for the device, reset the operands
///
/// Events are read at once. CUPTI hands over its records in batches, so with it the timer only
/// notes which CUDA calls were the body's, and all of a round's times are read at its end.
class Stopwatch {
 public:
  Stopwatch(gpu::Device& device, const Workload& workload, const Operands& operands,
            Rotation& rotation, const ProbeResult& probed);

  /// Chooses the timer. Returns false if that is `graph` and the body cannot be captured. A graph
  /// is built for the present cache mode.
  bool use(Timer timer, bool gated);
  /// Gives what `cupti` would read if its tracing cost the kernels nothing: gated events, less what
  /// they add to CUPTI's reading of an empty kernel.
  /// `roughly` allows that overhead to be an earlier case's.
  void use_untraced(bool roughly = false);
  /// Sets the tracer for this timer again, after another stopwatch has had the device.
  void resume();
  /// Calls with bad records are left out. `summed` counts the calls' kernels in the tracer.
  /// `before` gets the number of each.
  protocol::Round time(int samples, bool summed, const std::function<void(int)>& before = {});
  /// How long calls take to return, with no gate and no tracing.
  std::vector<double> host_times(int samples);
  /// Without a gate, the GPU idles between a call's kernels while the host works. From here on,
  /// `cupti` counts each such gap only as far as the GPU would have needed it behind a gate.
  void leave_out_host_gaps();
  /// The gaps between kernels have a level of their own in each context and stream. From here on,
  /// each summed round under `cupti` ends with a chain of tiny kernels, which shows that level.
  void keep_gaps();
  /// False unless the body has several launches, all on one stream that we know.
  [[nodiscard]] bool keeps_gaps() const { return control_stream_.has_value(); }
  [[nodiscard]] std::optional<Gaps> gaps() const;
  /// Makes a few samples, only to learn `sample_seconds`.
  void rehearse();
  /// Makes calls that are not timed.
  void pass(std::size_t calls);

  /// The least that a sample has cost, untimed work included.
  [[nodiscard]] double sample_seconds() const { return sample_seconds_; }
  /// The share of the summed calls whose gate timed out.
  [[nodiscard]] double late_share() const { return calls_ == 0 ? 0 : 1.0 * late_ / calls_; }

 private:
  struct CallTimes {
    double time;  ///< Except with `cupti`, whose times come later.
    double wall;
  };
  CallTimes read(bool summed);
  double events_overhead();
  void trace(bool on);
  [[nodiscard]] std::optional<CUstream_st*> only_stream() const;
  void queue_control(CUstream_st* stream);

  gpu::Device& device_;
  const Workload& workload_;
  const Operands& operands_;
  Rotation& rotation_;
  const ProbeResult& probed_;
  Timer timer_ = Timer::host;
  bool gated_ = false;
  std::uint64_t longest_gap_ns_ = std::numeric_limits<std::uint64_t>::max();
  std::optional<CUstream_st*> control_stream_;
  std::vector<double> gaps_;      ///< Of each summed call.
  std::vector<double> controls_;  ///< Of each chain, for one gap.
  double discount_ = 0;
  std::function<void()> graph_;
  std::size_t calls_in_graph_ = 1;
  double sample_seconds_ = 0;
  int calls_ = 0;
  int late_ = 0;
};

}  // namespace warpwatch::worker
