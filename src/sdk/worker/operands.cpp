#include "sdk/worker/operands.hpp"

#include <algorithm>

#include "core/model/error.hpp"

namespace warpwatch::worker {
namespace {

/// Added to a buffer's seed for each variation. No case has this many buffers.
constexpr std::uint64_t kSeedsInAVariation = std::uint64_t{1} << 32;

/// At least one byte is added, so that a pointer past a buffer's end still names its copy.
std::size_t padded(std::size_t bytes) {
  return (bytes / gpu::Memory::kAlignment + 1) * gpu::Memory::kAlignment;
}

}  // namespace

std::size_t copy_bytes(const Workload& workload) {
  std::size_t bytes = 0;
  for (const auto& buffer : workload.buffers) bytes += padded(buffer.placement.bytes);
  return bytes;
}

Operands::Operands(gpu::Memory& memory, Workload& workload, std::size_t copies, CUstream_st* stream,
                   Operands* shared)
    : memory_(memory),
      workload_(workload),
      copies_(copies),
      stream_(stream),
      shared_(shared),
      stride_(copy_bytes(workload)) {
  if (stride_ == 0) return;
  ring_ = memory.allocate(stride_ * copies);
  char* next = ring_.get();
  for (auto& buffer : workload.buffers) {
    const auto bytes = buffer.placement.bytes;
    buffer.placement = {next, stride_, bytes, &memory};
    write_contents(buffer, 0);
    if (buffer.restored && bytes > 0)
      originals_.emplace_back(&buffer.placement, memory.allocate(bytes));
    next += padded(bytes);
  }
  for (std::size_t made = 1; made < copies; made *= 2) {
    memory.copy(ring_.get() + made * stride_, ring_.get(), std::min(made, copies - made) * stride_);
  }
  memory.synchronize();
}

void Operands::write_contents(const BufferSpec& buffer, int variation) const {
  const auto& place = buffer.placement;
  if (auto random = buffer.random) {
    random->seed += variation * kSeedsInAVariation;
    memory_.fill(place.first, place.bytes, *random);
  } else if (!buffer.values.empty()) {
    memory_.copy(place.first, buffer.values.data(), place.bytes);
  } else {
    memory_.set(place.first, place.bytes, 0);
  }
}

std::vector<const BufferSpec*> Operands::buffers() const {
  auto all = shared_ != nullptr ? shared_->buffers() : std::vector<const BufferSpec*>();
  for (const auto& buffer : workload_.buffers) all.push_back(&buffer);
  return all;
}

std::optional<Operands::Place> Operands::buffer_at(std::uintptr_t address) const {
  const auto offset = address - reinterpret_cast<std::uintptr_t>(ring_.get());
  if (offset >= stride_ * copies_) {
    return shared_ != nullptr ? shared_->buffer_at(address) : std::nullopt;
  }
  Place place{offset / stride_};
  for (const auto& buffer : workload_.buffers) {
    const auto start = buffer.placement.first + place.copy * stride_;
    const gpu::Block block{reinterpret_cast<std::uintptr_t>(start), buffer.placement.bytes};
    if (block.address <= address) place = {place.copy, block, &buffer};
  }
  return place;
}

void Operands::prepare(Call call) const {
  for (const auto& step : workload_.prepares) step(call);
}

void Operands::save(std::shared_ptr<char>& snapshot) const {
  if (stride_ == 0) return;
  if (!snapshot) snapshot = memory_.allocate(stride_);
  memory_.copy(snapshot.get(), ring_.get(), stride_);
}

void Operands::prepare_all() {
  for (std::size_t copy = 0; copy < copies_; ++copy) prepare(call(copy));
  memory_.synchronize();
  for (const auto& [buffer, original] : originals_) {
    memory_.copy(original.get(), buffer->first, buffer->bytes);
  }
  const bool is_restored = workload_.swept || (has_checks() && !workload_.stage);
  if (is_restored && !workload_.prepares.empty()) save(declared_);
  for (std::size_t copy = 0; copy < copies_; ++copy) {
    for (const auto& step : workload_.resets) step(call(copy));
  }
  memory_.synchronize();
}

void Operands::restore(int variation) {
  if (shared_ != nullptr) shared_->restore(variation);
  const bool changes = std::exchange(prepared_variation_, variation) != variation;
  if (changes || workload_.prepares.empty()) {
    for (const auto& buffer : workload_.buffers) write_contents(buffer, variation);
    memory_.synchronize();
    prepare(call(0));
    memory_.synchronize();
    if (variation > 0 && declared_) save(varied_);
  }
  if (declared_) memory_.copy(ring_.get(), (variation > 0 ? varied_ : declared_).get(), stride_);
  memory_.synchronize();
}

void Operands::vary_inputs(int variation) {
  if (shared_ != nullptr) shared_->vary_inputs(variation);
  for (const auto& buffer : workload_.buffers) {
    if (buffer.random && !buffer.restored) write_contents(buffer, variation);
  }
  memory_.synchronize();
  prepare(call(0));
  memory_.synchronize();
  prepared_variation_ = -1;  // No snapshot has this mixture.
}

bool Operands::has_checks() const {
  return !workload_.checks.empty() || (shared_ != nullptr && shared_->has_checks());
}

void Operands::check(Call call) const {
  if (shared_ != nullptr) shared_->check(call);
  for (const auto& is_right : workload_.checks) {
    if (!is_right(call)) throw WrongResult("the result is wrong: state.check() returned false");
  }
}

bool Operands::need_reset() const {
  return !originals_.empty() || !workload_.resets.empty() ||
         (shared_ != nullptr && shared_->need_reset());
}

void Operands::restore_inouts(Call call) const {
  if (shared_ != nullptr) shared_->restore_inouts(call);
  for (const auto& [buffer, original] : originals_) {
    memory_.copy(buffer->first + call.copy * stride_, original.get(), buffer->bytes);
  }
}

void Operands::run_resets(Call call) const {
  if (shared_ != nullptr) shared_->run_resets(call);
  for (const auto& step : workload_.resets) step(call);
  memory_.synchronize();
}

void Operands::reset(Call call) const {
  if (workload_.keep) workload_.keep(kept);
  if (!need_reset()) return;
  restore_inouts(call);
  run_resets(call);
}

}  // namespace warpwatch::worker

void warpwatch::detail::download(const Placement& buffer, Call call, void* to) {
  if (buffer.memory == nullptr) throw Error("buffers exist only once state.measure() has begun");
  if (buffer.bytes == 0) return;
  buffer.memory->copy(to, buffer.first + call.copy * buffer.stride, buffer.bytes);
  buffer.memory->synchronize();
}
