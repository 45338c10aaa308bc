// Against the OCP's Microscaling and 8-bit formats, IEEE 754, and cuBLASLt's layout of scales.
#include "kernels/formats.hpp"

#include <gmock/gmock.h>

#include <array>

#include "property.hpp"

namespace gemm {
namespace {

/// A finite value, by the definition that all these formats share.
double by_definition(unsigned code, int exponent_bits, int fraction_bits) {
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const int exponent = static_cast<int>(code >> fraction_bits) % (1 << exponent_bits);
  const double fraction = std::ldexp(code % (1U << fraction_bits), -fraction_bits);
  const double size =
      exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  return code >> (exponent_bits + fraction_bits) != 0 ? -size : size;
}

TEST(Formats, E2m1HasSixteenValuesAndTheLowNibbleComesFirst) {
  alignas(4) const std::array<unsigned char, 8> bytes{0x10, 0x32, 0x54, 0x76,
                                                      0x98, 0xba, 0xdc, 0xfe};
  EXPECT_THAT(read_octet<Type::nvfp4>(bytes.data(), 0).values,
              testing::ElementsAre(0, 0.5, 1, 1.5, 2, 3, 4, 6));
  EXPECT_THAT(read_octet<Type::mxfp4>(bytes.data(), 8).values,
              testing::ElementsAre(0, -0.5, -1, -1.5, -2, -3, -4, -6));
}

TEST(Formats, EveryFiniteCodeOfEightAndSixteenBitsHasItsValue) {
  for (const auto& [type, exponent, fraction, end] : {std::tuple{Type::e4m3, 4, 3, 0x7fU},
                                                      {Type::e5m2, 5, 2, 0x7cU},
                                                      {Type::fp16, 5, 10, 0x7c00U},
                                                      {Type::bf16, 8, 7, 0x7f80U}}) {
    for (unsigned size = 0; size < end; ++size) {
      for (const unsigned code : {size, size | 1U << (exponent + fraction)}) {
        ASSERT_EQ(element_from(type, code), by_definition(code, exponent, fraction));
      }
    }
  }
  for (unsigned code = 0; code < 0xff; ++code) {
    ASSERT_EQ(scale_from(Type::mxfp8, code), std::exp2(code - 127.0));
  }
}

TEST(Formats, TheEndsOfEachRangeAreAsSpecified) {
  EXPECT_EQ(element_from(Type::mxfp8, 0x7e), 448);
  EXPECT_EQ(element_from(Type::mxfp8, 0x01), 0x1p-9);
  EXPECT_TRUE(std::isnan(element_from(Type::e4m3, 0xff)));
  EXPECT_EQ(element_from(Type::e5m2, 0x7b), 57344);
  EXPECT_EQ(element_from(Type::e5m2, 0xfc), -INFINITY);
  EXPECT_TRUE(std::isnan(element_from(Type::e5m2, 0x7d)));
  EXPECT_TRUE(std::isnan(element_from(Type::fp16, 0x7e00)));
  EXPECT_TRUE(std::isnan(scale_from(Type::mxfp4, 0xff)));
  EXPECT_EQ(scale_from(Type::nvfp4, 0x44), 3);
  EXPECT_EQ(scale_from(Type::nvfp4, 0xc4), 3);
  EXPECT_EQ(element_from(Type::int8, 0x80), -128);
}

PROPERTY(Formats, RoundingGoesToTheNearerNeighbourAndTiesToTheEvenOne, (bool half)) {
  const auto type = half ? Type::fp16 : Type::bf16;
  const auto code = *rc::gen::resize(100, rc::gen::inRange(0U, *rc::gen::element(0x500U, 0x7bffU)));
  const float low = element_from(type, code);
  const float high = element_from(type, code + 1);
  const float middle = low + (high - low) / 2;
  RC_ASSERT(rounded_to(type, std::nextafter(middle, low)) == low);
  RC_ASSERT(rounded_to(type, -std::nextafter(middle, high)) == -high);
  RC_ASSERT(rounded_to(type, middle) == (code % 2 == 0 ? low : high));
}

TEST(Formats, ScalesLieInTilesOfRowsThatInterleaveInFours) {
  const int blocks = padded_blocks(Type::nvfp4, 160);
  ASSERT_EQ(blocks, 12);
  long long next = 0;
  for (int top = 0; top < padded_rows(130); top += 128) {
    for (int left = 0; left < blocks; left += 4) {
      for (int row = top; row < top + 32; ++row) {
        for (const int down : {0, 32, 64, 96}) {
          for (int block = left; block < left + 4; ++block) {
            ASSERT_EQ(scale_offset(row + down, block, blocks), next++);
          }
        }
      }
    }
  }
  EXPECT_EQ(next, 256 * 12);
}

}  // namespace
}  // namespace gemm
