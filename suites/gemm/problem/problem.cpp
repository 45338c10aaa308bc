#include "problem/problem.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

namespace gemm {
namespace {

std::size_t scale_count(Type type, const std::vector<int>& groups, int k) {
  std::size_t padded = 0;
  for (const int rows : groups) padded += padded_rows(rows);
  return is_scaled(type) ? padded * padded_blocks(type, k) : 0;
}

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array names{"bf16", "fp16",  "fp32",  "int8", "e4m3",
                             "e5m2", "nvfp4", "mxfp4", "mxfp8"};
  return names.at(static_cast<std::size_t>(type));
}

std::vector<int> Problem::a_groups() const {
  std::vector<int> rows(groups());
  for (int group = 0; group < groups(); ++group) rows[group] = rows_of(group);
  return rows;
}

std::vector<int> Problem::w_groups() const {
  std::vector<int> rows(std::size_t{1} * groups() * weights(), n);
  return rows;
}

std::size_t Problem::a_scales() const { return scale_count(a, a_groups(), k); }
std::size_t Problem::w_scales() const { return scale_count(w, w_groups(), k); }

std::size_t Problem::bytes() const {
  return bytes_of(a, a_elements()) + a_scales() + bytes_of(w, w_elements()) + w_scales() +
         bytes_of(out, outputs());
}

Problem grouped(int groups, long long rows, int n, int k) {
  const auto require = [&](bool holds, const char* rule) {
    if (holds) return;
    throw std::invalid_argument(
        fmt::format("{} rows in {} groups, N = {}, K = {}: {}", rows, groups, n, k, rule));
  };
  require(n % 8 == 0 && k % 32 == 0, "N must be a multiple of 8, and K of 32");
  // The kernels count rows and outputs in 32 bits.
  require(groups <= 1 << 16 && rows <= 1 << 30 && k <= 1 << 24 && rows * n < 1LL << 32 &&
              groups * (n + 128LL) < 1 << 29,
          "that is too large");
  Problem problem{.offsets = {0}, .n = n, .k = k};
  for (int group = 0; group < groups; ++group) {
    const auto own = rows / groups + (group < rows % groups ? 1 : 0);
    problem.offsets.push_back(problem.rows() + static_cast<int>(own));
  }
  return problem;
}

}  // namespace gemm
