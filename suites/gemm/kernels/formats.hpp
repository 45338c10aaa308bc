#pragma once

// The headers in this folder are compiled for the host, and by NVRTC, which has no standard
// library.
#ifndef __CUDACC_RTC__
#include <cmath>
#include <cstring>
#endif

namespace gemm {

/// The last three are block-scaled: a value is an element times the scale of its block along K.
enum class Type { bf16, fp16, fp32, int8, e4m3, e5m2, nvfp4, mxfp4, mxfp8 };

constexpr int bits_of(Type type) {
  if (type == Type::fp32) return 32;
  if (type == Type::bf16 || type == Type::fp16) return 16;
  return type == Type::nvfp4 || type == Type::mxfp4 ? 4 : 8;
}

constexpr bool is_scaled(Type type) { return type >= Type::nvfp4; }
constexpr int block_of(Type type) { return type == Type::nvfp4 ? 16 : 32; }

constexpr int ceil_div(int count, int size) { return (count + size - 1) / size; }

inline float float_from(unsigned bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// The code's bits go to their places in an fp32, where subnormals stay subnormal, and a power of
/// two makes up for the other bias. No code is special.
template <int kExponentBits, int kFractionBits>
float finite_from(unsigned code) {
  constexpr int width = kExponentBits + kFractionBits;
  constexpr unsigned bias = (1U << (kExponentBits - 1)) - 1;
  const unsigned magnitude = code & ((1U << width) - 1);
  return float_from(code >> width << 31 | magnitude << (23 - kFractionBits)) *
         float_from((254 - bias) << 23);
}

/// With five bits of exponent, whose highest value means infinity or NaN.
template <int kFractionBits>
float half_from(unsigned code) {
  if ((code >> kFractionBits & 31) != 31) return finite_from<5, kFractionBits>(code);
  return float_from(code >> (5 + kFractionBits) << 31 | 0x7f800000 |
                    (code << (23 - kFractionBits) & 0x7fffff));
}

constexpr unsigned kNanBits = 0x7fc00000;

/// An element, without its scale.
inline float element_from(Type type, unsigned code) {
  switch (type) {
    case Type::bf16:
      return float_from(code << 16);
    case Type::fp16:
      return half_from<10>(code);
    case Type::fp32:
      return float_from(code);
    case Type::int8:
      return static_cast<float>(static_cast<signed char>(code));
    case Type::e5m2:
      return half_from<2>(code);
    case Type::e4m3:
    case Type::mxfp8:
      return (code & 0x7f) == 0x7f ? float_from(kNanBits) : finite_from<4, 3>(code);
    default:
      return finite_from<2, 1>(code);
  }
}

/// E4M3 without its sign for nvfp4, and otherwise E8M0, which has no zero.
inline float scale_from(Type type, unsigned code) {
  if (type == Type::nvfp4) return element_from(Type::e4m3, code & 0x7f);
  return float_from(code == 0xff ? kNanBits : code == 0 ? 1U << 22 : code << 23);
}

/// The nearest bf16 or fp16, ties to even, of a value within that type's range.
inline float rounded_to(Type type, float value) {
  // Floats from 0.5 to 1 are as far apart as fp16's subnormals.
  if (type == Type::fp16 && fabsf(value) < 0x1p-14F) return value + 0.75F - 0.75F;
  const int lost = type == Type::fp16 ? 13 : 16;
  unsigned bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return float_from((bits + (1U << (lost - 1)) - 1 + (bits >> lost & 1)) >> lost << lost);
}

/// Scales lie in tiles of 128 rows and 4 blocks, as cuBLASLt wants them. Each group's rows begin a
/// new tile.
constexpr int padded_rows(int rows) { return 128 * ceil_div(rows, 128); }
constexpr int padded_blocks(Type type, int k) { return 4 * ceil_div(k / block_of(type), 4); }
constexpr long long scale_offset(int row, int block, int blocks_in_row) {
  return 512 * (static_cast<long long>(row / 128) * (blocks_in_row / 4) + block / 4) +
         16 * (row % 32) + 4 * (row % 128 / 32) + block % 4;
}

/// Everything is read eight elements at a time.
struct Octet {
  float values[8];
};

/// `index` counts elements, and is a multiple of 8. Of two in a byte, the low one comes first.
template <Type kType>
Octet read_octet(const void* data, long long index) {
  constexpr int bits = bits_of(kType);
  struct alignas(bits < 16 ? bits : 16) Words {
    unsigned words[bits / 4];
  };
  const Words loaded = static_cast<const Words*>(data)[index / 8];
  Octet octet;
  for (int i = 0; i < 8; ++i) {
    const unsigned code = loaded.words[i * bits / 32] >> (i * bits % 32) & ~0U >> (32 - bits);
    octet.values[i] = element_from(kType, code);
  }
  return octet;
}

}  // namespace gemm
