#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/operands.hpp"

namespace gemm {

std::string_view name_of(Type type);

/// The sizes and types of one case; see kernels/operands.hpp.
struct Problem {
  std::vector<int> offsets;  ///< As in Operands.
  int n = 0;
  int k = 0;
  Type a = Type::bf16;
  Type w = Type::bf16;
  Type mma = Type::bf16;  ///< What the tensor cores multiply. Sums are fp32.
  Type out = Type::bf16;
  Epilogue epilogue = Epilogue::none;

  [[nodiscard]] int groups() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] int rows() const { return offsets.back(); }
  [[nodiscard]] int rows_of(int group) const { return offsets[group + 1] - offsets[group]; }
  [[nodiscard]] int weights() const { return weights_of(epilogue); }

  [[nodiscard]] std::size_t a_elements() const { return std::size_t{1} * rows() * k; }
  [[nodiscard]] std::size_t w_elements() const {
    return std::size_t{1} * groups() * weights() * n * k;
  }
  [[nodiscard]] std::size_t outputs() const { return std::size_t{1} * rows() * n; }
  /// The rows of each group of A, and of each weight.
  [[nodiscard]] std::vector<int> a_groups() const;
  [[nodiscard]] std::vector<int> w_groups() const;
  /// With their padding; 0 unless the type is block-scaled.
  [[nodiscard]] std::size_t a_scales() const;
  [[nodiscard]] std::size_t w_scales() const;

  [[nodiscard]] double flops() const { return 2.0 * rows() * n * k * weights(); }
  /// Each operand once.
  [[nodiscard]] std::size_t bytes() const;
};

constexpr std::size_t bytes_of(Type type, std::size_t elements) {
  return elements * bits_of(type) / 8;
}

/// Shares the rows out as evenly as can be, the first groups getting one more. Throws
/// std::invalid_argument for sizes that the kernels cannot take.
Problem grouped(int groups, long long rows, int n, int k);

}  // namespace gemm
