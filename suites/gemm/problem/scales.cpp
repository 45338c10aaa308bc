#include "problem/scales.hpp"

#include <random>

namespace gemm {

std::vector<unsigned char> random_scales(Type type, const std::vector<int>& groups, int k,
                                         unsigned seed) {
  // The codes of 1/16 to 3/16, of 1/32 to 1/4, and of 1/4 to 2. Larger scales would put every sum
  // beyond the epilogues' clamps, where a wrong one looks right.
  const auto [low, high] = type == Type::nvfp4   ? std::pair{0x18, 0x24}
                           : type == Type::mxfp4 ? std::pair{122, 125}
                                                 : std::pair{125, 128};
  std::uniform_int_distribution code(low, high);
  std::mt19937 random(seed);
  const int blocks = padded_blocks(type, k);
  std::vector<unsigned char> scales;
  for (const int rows : groups) {
    const auto first = scales.size();
    scales.resize(first + std::size_t{1} * padded_rows(rows) * blocks);
    for (int row = 0; row < rows; ++row) {
      for (int block = 0; block < k / block_of(type); ++block) {
        scales[first + scale_offset(row, block, blocks)] = static_cast<unsigned char>(code(random));
      }
    }
  }
  return scales;
}

}  // namespace gemm
