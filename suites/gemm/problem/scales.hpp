#pragma once

#include <vector>

#include "kernels/formats.hpp"

namespace gemm {

/// Seeded scales for groups of so many rows each. Their padding is zero, as cuBLASLt requires.
std::vector<unsigned char> random_scales(Type type, const std::vector<int>& groups, int k,
                                         unsigned seed);

}  // namespace gemm
