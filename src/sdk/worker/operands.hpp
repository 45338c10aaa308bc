#pragma once

#include <span>

#include "gpu/device/memory.hpp"
#include "sdk/worker/workload.hpp"

namespace warpwatch::worker {

/// The bytes of one copy of all the buffers, with their padding.
std::size_t copy_bytes(const Workload& workload);

/// The copies of a case's buffers, which all start out the same.
class Operands {
 public:
  /// Allocates and fills them, and tells the workload's buffers where they lie. `shared` has as
  /// many copies, is prepared, and is checked, restored and reset along with these.
  Operands(gpu::Memory& memory, Workload& workload, std::size_t copies, CUstream_st* stream,
           Operands* shared = nullptr);

  [[nodiscard]] std::size_t copies() const { return copies_; }
  [[nodiscard]] Call call(std::size_t copy) const { return {stream_, copy}; }
  /// The shared ones first.
  [[nodiscard]] std::vector<const BufferSpec*> buffers() const;

  struct Place {
    std::size_t copy;
    gpu::Block block;
    const BufferSpec* buffer = nullptr;
  };
  /// The copy of a buffer that holds this address, if any does.
  [[nodiscard]] std::optional<Place> buffer_at(std::uintptr_t address) const;

  /// Runs the benchmark's `prepare` for each copy, remembers the state to restore, and resets them.
  void prepare_all();
  /// Puts the first copy back as it was prepared. With a variation above 0, its random values are
  /// other ones, and it is prepared for those. The benchmark's resets are left to `run_resets`.
  void restore(int variation);
  /// Changes only the first copy's random inputs, and prepares it for them.
  void vary_inputs(int variation);

  /// Whether a `prepare` may have written to them.
  [[nodiscard]] bool are_prepared() const {
    return !workload_.prepares.empty() || (shared_ != nullptr && shared_->are_prepared());
  }
  [[nodiscard]] bool has_checks() const;
  /// Throws WrongResult if the benchmark finds the result of a call wrong.
  void check(Call call) const;

  /// Whether `reset` has anything to do besides dropping results.
  [[nodiscard]] bool need_reset() const;
  /// Makes the copy ready for another call, and waits for that.
  void reset(Call call) const;
  /// The benchmark's own part of that.
  void run_resets(Call call) const;

  /// What `reset` leaves alive. That memory cannot be handed to the next call meanwhile, so what a
  /// body allocates goes round a ring too.
  Kept kept;

 private:
  void write_contents(const BufferSpec& buffer, int variation) const;
  void prepare(Call call) const;
  void restore_inouts(Call call) const;
  void save(std::shared_ptr<char>& snapshot) const;

  gpu::Memory& memory_;
  const Workload& workload_;
  std::size_t copies_;
  CUstream_st* stream_;
  Operands* shared_;
  std::size_t stride_;
  std::shared_ptr<char> ring_;
  std::vector<std::pair<const detail::Placement*, std::shared_ptr<char>>> originals_;
  // Snapshots of the first copy, which save preparing it again for each rival's checks.
  std::shared_ptr<char> declared_;
  std::shared_ptr<char> varied_;
  int prepared_variation_ = 0;
};

}  // namespace warpwatch::worker
