#include "buffers.hpp"

#include <cuda_fp8.h>

#include <numeric>

#include "problem/scales.hpp"

namespace gemm {
namespace {

constexpr std::size_t kWorkspaceBytes = 32 << 20;

using Address = std::function<const void*(warpwatch::Call)>;

template <class T>
Address random_input(warpwatch::State& state, std::size_t count, double low, double high) {
  return [buffer = state.input<T>(count, low, high)](warpwatch::Call call) { return buffer[call]; };
}

Address random_elements(warpwatch::State& state, Type type, std::size_t count) {
  constexpr double reach = 0.7;
  switch (type) {
    case Type::bf16:
      return random_input<__nv_bfloat16>(state, count, -reach, reach);
    case Type::fp16:
      return random_input<__half>(state, count, -reach, reach);
    case Type::fp32:
      return random_input<float>(state, count, -reach, reach);
    case Type::int8:
      return random_input<signed char>(state, count, -3, 2);
    case Type::e5m2:
      return random_input<__nv_fp8_e5m2>(state, count, -reach, reach);
    case Type::e4m3:
    case Type::mxfp8:
      return random_input<__nv_fp8_e4m3>(state, count, -reach, reach);
    default:
      return random_input<unsigned char>(state, count / 2, 0, 255);
  }
}

/// Groups of so many rows each.
std::function<Matrix(warpwatch::Call)> random_matrix(warpwatch::State& state, Type type,
                                                     const std::vector<int>& groups, int k,
                                                     unsigned seed) {
  const auto rows = std::accumulate(groups.begin(), groups.end(), std::size_t{0});
  const auto elements = random_elements(state, type, rows * k);
  if (!is_scaled(type))
    return [=](warpwatch::Call call) { return Matrix{elements(call), nullptr}; };
  const auto scales = state.input(random_scales(type, groups, k, seed));
  return [=](warpwatch::Call call) { return Matrix{elements(call), scales[call]}; };
}

}  // namespace

Buffers::Buffers(warpwatch::State& state, const Problem& problem)
    : problem(problem),
      out(state.output<char>(bytes_of(problem.out, problem.outputs()))),
      workspace(state.output<char>(kWorkspaceBytes)),
      a_(random_matrix(state, problem.a, problem.a_groups(), problem.k, 1)),
      w_(random_matrix(state, problem.w, problem.w_groups(), problem.k, 2)),
      offsets_(state.input(problem.offsets)) {}

Operands Buffers::in(warpwatch::Call call) const {
  return {a_(call), w_(call), offsets_[call], problem.groups(), problem.n, problem.k};
}

}  // namespace gemm
