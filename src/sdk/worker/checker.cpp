#include "sdk/worker/checker.hpp"

#include <algorithm>

#include "core/model/units.hpp"
#include "core/os/wait.hpp"
#include "sdk/worker/open_case.hpp"

namespace warpwatch::worker {
namespace {

/// A huge number in every format. NaN would pass a check such as `if (error > limit) fail()`.
constexpr unsigned char kPoison = 0x7b;

constexpr int kFewestRoundsInALaunch = 2;
constexpr double kCheapCheckSeconds = 3e-3;  // About one round.
constexpr int kMostUncheckedCalls = 3;
/// A finding must come this often, since one call may be the rare one that does extra work.
constexpr int kConfirmations = 3;
/// Of the timed calls, for a kernel to count as theirs. CUPTI may have lost a few records.
constexpr double kLeastLaunchShare = 0.9;

}  // namespace

Checker::Checker(gpu::Device* device, Workload& workload, Operands& operands,
                 SharedOperands* shared)
    : device_(device),
      workload_(workload),
      operands_(operands),
      shared_(shared),
      call_(operands.call(0)),
      checked_round_(std::uniform_int_distribution(1, kFewestRoundsInALaunch)(random_)) {
  if (operands.has_checks() && !workload.stage) buffers_ = operands.buffers();
}

std::uint64_t Checker::checksum(const BufferSpec& buffer) const {
  return buffer.placement.memory->checksum(buffer.placement.first, buffer.placement.bytes);
}

std::vector<std::uint64_t> Checker::checksums() const {
  std::vector<std::uint64_t> sums;
  sums.reserve(buffers_.size());
  for (const auto* buffer : buffers_) sums.push_back(checksum(*buffer));
  return sums;
}

/// Call it after the reset, since an input that this rewrites is one that the body may change.
void Checker::require_intact(const std::vector<std::uint64_t>& before,
                             const std::vector<std::uint64_t>& after) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const auto& buffer = *buffers_[i];
    if (buffer.is_output() || buffer.restored) continue;
    if (after[i] == before[i] || checksum(buffer) != after[i]) continue;
    throw WrongResult(
        "it overwrites an input: buffer {} in the order of declaration, of {}. If it is meant to, "
        "declare that with state.inout()",
        i + 1, format_value(static_cast<double>(buffer.placement.bytes), "B"));
  }
}

/// Other outputs may be scratch space, with locks that poison would leave shut for ever. And one
/// that was not blank holds something that `prepare` made, such as the reference's result.
void Checker::find_results(const std::vector<std::uint64_t>& before,
                           const std::vector<std::uint64_t>& after, const gpu::Launches& checking) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const auto& place = buffers_[i]->placement;
    const gpu::Block block{reinterpret_cast<std::uintptr_t>(place.first), place.bytes};
    const bool is_read =
        std::ranges::any_of(checking.words, [&](auto w) { return block.holds(w); });
    // The host's reads cannot be seen.
    const bool is_result = device_ != nullptr ? is_read : after[i] != before[i];
    if (!buffers_[i]->is_output() || before[i] != 0 || !is_result) continue;
    results_.push_back(buffers_[i]);
    if (shared_ == nullptr) continue;
    if (after[i] != 0) shared_->nonzero_results.insert(place.first);
    if (after[i] == 0 && shared_->nonzero_results.contains(place.first)) {
      throw WrongResult(
          "its result is all zeros, and another implementation's is not: buffer {} in the order "
          "of declaration. The check is too loose for values of this size",
          i + 1);
    }
  }
}

Checker::Failure Checker::run_checks() {
  try {
    operands_.check(call_);
    return std::nullopt;
  } catch (const WrongResult& wrong) {
    return wrong.what();
  } catch (const EndCase& end) {
    if (end.status != Status::failed) throw;
    return end.reason;
  }
}

/// A check may report a metric, such as its error, and the first call's stands.
Checker::Failure Checker::run_checks_again() {
  auto metrics = std::exchange(workload_.metrics, {});
  auto warnings = std::exchange(workload_.warnings, {});
  auto failure = run_checks();
  workload_.metrics = std::move(metrics);
  workload_.warnings = std::move(warnings);
  return failure;
}

void Checker::first_call(const std::function<void()>& call) {
  if (operands_.has_checks() && workload_.stage) stage(0, Outputs::as_declared);
  if (device_ != nullptr) device_->synchronize();
  const auto before = checksums();
  call();
  const auto after = checksums();

  Failure failure;
  const auto check = [&] { failure = run_checks(); };
  auto* const tracer = device_ != nullptr && !buffers_.empty() ? device_->tracer() : nullptr;
  const double start = os::now();
  const auto checking = tracer != nullptr ? tracer->watch(check) : (check(), gpu::Launches());
  check_seconds_ = os::now() - start;
  if (failure) throw WrongResult("{}", *failure);
  find_results(before, after, checking);
  operands_.reset(call_);
  require_intact(before, after);
}

/// Readies the first copy for a checked call. Variation 0 has the declared inputs. Returns false if
/// this variation would give no other result than those.
bool Checker::stage(int variation, Outputs outputs) {
  if (workload_.stage) {
    if (workload_.keep) workload_.keep({});
    return workload_.stage(call_, variation, outputs);
  }
  const auto is_random = [](const BufferSpec* buffer) { return buffer->random.has_value(); };
  if (variation > 0 && std::ranges::none_of(buffers_, is_random)) return false;
  if (outputs == Outputs::as_left) return true;
  operands_.restore(variation);
  for (const auto* result : results_) {
    if (outputs != Outputs::poisoned) break;
    result->placement.memory->set(result->placement.first, result->placement.bytes, kPoison);
  }
  if (variation == 0 || !operands_.need_reset()) {
    operands_.run_resets(call_);
    return true;
  }
  // A reset may put the old inputs back.
  const auto varied = checksums();
  operands_.run_resets(call_);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (is_random(buffers_[i]) && checksum(*buffers_[i]) != varied[i]) return false;
  }
  return true;
}

Checker::Failure Checker::staged_call() {
  const auto before = checksums();
  auto* const tracer = device_ != nullptr ? device_->tracer() : nullptr;
  // Until the last round, the tracer's sums are those of the timed calls.
  const bool summed = timing_is_over_;
  if (device_ != nullptr) device_->synchronize();
  if (tracer != nullptr) {
    tracer->record(true);
    tracer->begin(summed);
  }
  workload_.body(call_, 1);
  if (device_ != nullptr) device_->synchronize();
  if (tracer != nullptr) {
    tracer->end();
    tracer->take_spans();
    if (summed) launched_ = tracer->take_kernels().kernels;
  }
  const auto after = checksums();
  auto failure = run_checks_again();
  operands_.reset(call_);
  require_intact(before, after);
  return failure;
}

/// A body that fails only on poison either leaves some of its output unwritten, or adds to it. In
/// the second case it also fails on its own last result, and may go on with zeros. A rival may not,
/// since the others pay for writing theirs.
Checker::Failure Checker::staged_call_or_cause(int variation) {
  auto poisoned = staged_call();
  if (!poisoned || outputs_ != Outputs::poisoned) return poisoned;
  stage(variation, Outputs::as_declared);
  if (auto failure = staged_call()) return failure;
  stage(variation, Outputs::as_left);
  if (shared_ == nullptr && staged_call()) {
    outputs_ = Outputs::as_declared;
    return std::nullopt;
  }
  throw WrongResult(
      "it fails on poisoned outputs, so it leaves some unwritten or counts on what they held. If "
      "it needs them cleared, do that in a reset. The check says: {}",
      *poisoned);
}

void Checker::make_unchecked_calls() {
  const int most = call_seconds_ < kCheapCheckSeconds ? kMostUncheckedCalls : 0;
  for (int left = std::uniform_int_distribution(0, most)(random_); left > 0; --left) {
    workload_.body(call_, 1);
    if (device_ != nullptr) device_->synchronize();
    operands_.reset(call_);
  }
}

void Checker::check_on_seen_inputs() {
  stage(0, outputs_);
  if (const auto failure = staged_call_or_cause(0)) {
    throw WrongResult("it is right in its first call, but not in a later one: {}", *failure);
  }
}

void Checker::before_round(double call_seconds) {
  call_seconds_ = call_seconds;
  if (++rounds_ != checked_round_ || !operands_.has_checks()) return;
  if (check_seconds_ + call_seconds_ > kCheapCheckSeconds) return;
  make_unchecked_calls();
  check_on_seen_inputs();
}

/// A check that compares with values worked out once would fail any body on other inputs. It shows
/// itself by passing the old inputs' result beside new inputs.
bool Checker::check_follows_inputs() {
  if (workload_.stage) return true;
  stage(0, outputs_);
  workload_.body(call_, 1);
  if (device_ != nullptr) device_->synchronize();
  operands_.vary_inputs(1);
  return run_checks_again().has_value();
}

Checker::Failure Checker::missing_kernel(const std::vector<Kernel>& timed) const {
  for (const auto& kernel : launched_) {
    // Copies and fills have names in brackets.
    if (kernel.name.starts_with('(')) continue;
    double count = 0;
    for (const auto& other : timed) count += other.name == kernel.name ? other.count : 0;
    if (count >= kLeastLaunchShare) continue;
    return fmt::format(
        "the timed calls do less than a checked one: it launches {:.200}, and {:.0f}% of them do",
        kernel.name, 100 * count);
  }
  return std::nullopt;
}

void Checker::after_last_round(const std::vector<Kernel>& timed) {
  if (rounds_ == 0 || !operands_.has_checks()) return;
  timing_is_over_ = true;
  make_unchecked_calls();
  Failure unseen;
  Failure missing;
  bool passed = false;
  for (int variation = 1; variation <= kConfirmations && (!passed || missing); ++variation) {
    if (!stage(variation, outputs_)) continue;
    if (auto failure = staged_call_or_cause(variation)) {
      unseen = std::move(failure);
      // Other random values are as valid as the first. A changed array may not be, as when it must
      // be sorted, so another language's body gets the next variation.
      if (!workload_.stage) break;
    } else {
      passed = true;
      missing = missing_kernel(timed);
    }
  }
  for (int i = 0; i < kConfirmations && (unseen || (!passed && (i == 0 || missing))); ++i) {
    check_on_seen_inputs();
    if (!passed && (i == 0 || missing)) missing = missing_kernel(timed);
  }
  if (unseen && !passed && check_follows_inputs()) {
    throw WrongResult(
        "it is wrong on inputs that it has not seen, so it keeps something from an earlier call "
        "or from its set-up: {}",
        *unseen);
  }
  if (missing) throw WrongResult("{}", *missing);
}

}  // namespace warpwatch::worker
