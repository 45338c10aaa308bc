#include <gmock/gmock.h>

#include <random>
#include <set>

#include "problem/scales.hpp"
#include "problem/tiles.hpp"
#include "problem/workloads.hpp"
#include "property.hpp"

namespace gemm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

Problem problem_of(const std::string& workload, const std::vector<std::string>& words = {}) {
  for (const auto& one : cases_of(parse_options(words))) {
    if (one.workload == workload) return one.problem;
  }
  throw std::out_of_range(workload);
}

/// Values, and the same in a block-scaled format, written down without the suite's own functions.
struct Scaled {
  Scaled(Type type, const std::vector<int>& groups, int k, std::mt19937& random) {
    constexpr std::array e2m1{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
    const bool nv = type == Type::nvfp4;
    const int block = nv ? 16 : 32;
    const int tiles_across = (k / block + 3) / 4;
    for (const int rows : groups) {
      const auto start = scales.size();
      scales.resize(start + std::size_t{512} * tiles_across * ((rows + 127) / 128), 0xff);
      for (int i = 0, power = 0; i < rows * k; ++i) {
        const int r = i / k;
        const int c = i % k / block;
        if (i % block == 0) power = static_cast<int>(random() % 4) - 3;
        scales[start + 512 * (r / 128 * tiles_across + c / 4) + 16 * (r % 32) + 4 * (r / 32 % 4) +
               c % 4] = nv ? (7 + power) << 3 : 127 + power;
        const auto code = random() % 16;
        if (i % 2 == 0) elements.push_back(0);
        elements.back() |= code << 4 * (i % 2);
        values.push_back(std::ldexp(code < 8 ? e2m1.at(code) : -e2m1.at(code - 8), power));
      }
    }
  }

  std::vector<double> values;
  std::vector<unsigned char> elements;
  std::vector<unsigned char> scales;
};

template <Type kType>
void check_reference(unsigned seed) {
  std::mt19937 random(seed);
  auto problem = grouped(between(1, 3), between(1, 280), 8 * between(1, 17), 32 * between(1, 5));
  problem.a = problem.w = kType;
  problem.epilogue = Epilogue::half_swiglu;
  const auto [n, k] = std::pair(problem.n, problem.k);
  std::vector<int> sizes(problem.groups());
  for (int group = 0; group < problem.groups(); ++group) sizes[group] = problem.rows_of(group);
  const Scaled a(kType, sizes, k, random);
  const Scaled w(kType, std::vector(2 * sizes.size(), n), k, random);
  RC_ASSERT(a.scales.size() == problem.a_scales() && w.scales.size() == problem.w_scales());
  const Operands in{{a.elements.data(), a.scales.data()},
                    {w.elements.data(), w.scales.data()},
                    problem.offsets.data(),
                    problem.groups(),
                    n,
                    k};
  for (int group = 0, row = 0; row < problem.rows(); row += 7) {
    while (row >= problem.offsets[group + 1]) ++group;
    const int column = static_cast<int>(random() % n);
    std::array<double, 2> sums{};
    for (int i = 0; i < 2 * k; ++i) {
      sums.at(i / k) +=
          a.values[row * k + i % k] * w.values[((2 * group + i / k) * n + column) * k + i % k];
    }
    const double right = sums[0] / (1 + std::exp(-sums[0])) * sums[1] / 2;
    const double found = reference_at<kType, kType, Type::bf16>(in, problem.epilogue, row, column);
    RC_ASSERT(std::abs(found - right) <= 1e-5 * (1 + std::abs(right)));
  }
}

PROPERTY(Reference, UnevenGroupsOfScaledValuesGiveWhatPlainArithmeticDoes, (unsigned seed)) {
  (seed % 2 == 0 ? check_reference<Type::nvfp4> : check_reference<Type::mxfp4>)(seed);
}

TEST(Scales, EachBlockHasOneAndThePaddingIsZero) {
  auto problem = grouped(3, 391, 8, 96);
  problem.a = Type::nvfp4;
  const auto scales = random_scales(problem.a, problem.a_groups(), problem.k, 1);
  ASSERT_EQ(scales.size(), problem.a_scales());
  EXPECT_EQ(scales.size() - std::ranges::count(scales, 0), 391 * 6);
  EXPECT_NE(scales.at(scale_offset(512 + 129, 5, 8)), 0);
  EXPECT_EQ(scales.at(scale_offset(512 + 130, 5, 8)), 0);
}

TEST(Reference, AMixedInputIsCastBeforeItIsMultiplied) {
  const std::vector<float> a(32, 1 + 0x1p-9F);
  const std::vector<std::uint16_t> w(32, 0x4040);  // 3
  const std::array offsets{0, 1};
  const Operands in{{a.data()}, {w.data()}, offsets.data(), 1, 1, 32};
  EXPECT_EQ((reference_at<Type::fp32, Type::bf16, Type::bf16>(in, Epilogue::none, 0, 0)), 96);
}

TEST(Reference, EachEpilogueFollowsItsFormula) {
  const auto sigma = [](double x) { return 1 / (1 + std::exp(-x)); };
  EXPECT_NEAR(finish(Epilogue::swiglu, -1, 3), -sigma(-1) * 3, 1e-5);
  EXPECT_NEAR(finish(Epilogue::clamped, 12, -30), 10 * sigma(10) * -10, 1e-4);
  EXPECT_NEAR(finish(Epilogue::clamped, -2, 3), -2 * sigma(-2) * 3, 1e-5);
  EXPECT_NEAR(finish(Epilogue::tanh, 2, 50), 100 * std::tanh(0.5) * sigma(2) * std::tanh(2), 1e-4);
  EXPECT_NEAR(finish(Epilogue::shifted, 9, -8), 7 * sigma(1.702 * 7) * -6, 1e-4);
  EXPECT_NEAR(finish(Epilogue::shifted, -1, 2), -sigma(-1.702) * 3, 1e-5);
  EXPECT_EQ(finish(Epilogue::swiglu, -200, 3), 0);
}

PROPERTY(Tiles, ClustersCoverEachOutputOnce, ()) {
  const auto problem = grouped(between(1, 5), between(1, 3000), 8 * between(1, 80), 32);
  const Operands in{{}, {}, problem.offsets.data(), problem.groups(), problem.n, problem.k};
  const int height = 64 * between(1, 2);
  const int width = 32 * between(1, 8);
  const int clusters = between(1, 9);
  std::multiset<std::array<int, 3>> covered;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    for (Schedule work(height, width, cluster, clusters); work.advance(in);) {
      covered.insert({work.group.index, work.row, work.column});
    }
  }
  std::multiset<std::array<int, 3>> all;
  for (int group = 0; group < problem.groups(); ++group) {
    for (int row = 0; row < problem.rows_of(group); row += height) {
      for (int column = 0; column < problem.n; column += width) all.insert({group, row, column});
    }
  }
  RC_ASSERT(covered == all);
}

TEST(Tiles, TheSwizzleFoldsBitsSevenToNineIntoFourToSix) {
  for (int address = 0; address < 4096; address += 16) {
    EXPECT_EQ(swizzled(address / 128, address % 128 / 16), address ^ (address >> 3 & 0x70));
  }
}

TEST(Tiles, NamesComeBackAndWhatCannotBeBuiltSaysWhy) {
  const auto problem = problem_of("matmul");
  EXPECT_GE(tiles_for(problem).size(), 200);
  for (const auto& one : cases_of({})) EXPECT_GE(tiles_for(one.problem).size(), 8);
  for (const auto& tile : tiles_for(problem)) EXPECT_TRUE(tile_named(name_of(tile)));
  for (const auto* name : {"tile_128", "tile_128x64_s4_c1x1_m1x", "tile_0128x64_s4_c1x1_m1"}) {
    EXPECT_FALSE(tile_named(name));
  }
  const auto why = [&](const char* name) { return why_unsupported(*tile_named(name), problem); };
  EXPECT_EQ(why("tile_64x40_s9_c1x2_m1"), "");
  EXPECT_THAT(why("tile_128x256_s5_c1x1_m1"), HasSubstr("shared memory"));
  EXPECT_THAT(why("tile_256x256_s2_c1x1_m2"), HasSubstr("registers"));
  EXPECT_THAT(why("tile_64x40_s3_c2x1_m1"), HasSubstr("multiple of 16"));
  EXPECT_THAT(why("tile_64x64_s3_c1x1_m0"), HasSubstr("split"));
}

TEST(Workloads, EachHasItsTypesAndFlops) {
  constexpr double product = 2.0 * 4096 * 4096 * 4096;
  std::set<std::string> names;
  for (const auto& [name, params, problem] : cases_of({})) {
    names.insert(name);
    if (params.contains("model")) continue;
    EXPECT_EQ(problem.flops(), name.ends_with("swiglu") ? 2 * product : product) << name;
    EXPECT_EQ(problem.groups(), name.starts_with("moe") ? 8 : 1) << name;
    EXPECT_EQ(problem.w == Type::nvfp4, name.find("block_scale") != std::string::npos) << name;
  }
  EXPECT_EQ(names.size(), 10);
  EXPECT_EQ(problem_of("matmul_mixed_input").a, Type::int8);
  EXPECT_EQ(problem_of("block_scale_matmul_swiglu").out, Type::fp32);
  const auto preset = problem_of("moe_grouped_matmul_models",
                                 {"--tokens", "11", "--experts=3", "--combo", "mxfp8"});
  EXPECT_THAT(preset.offsets, ElementsAre(0, 4, 8, 11));
  EXPECT_EQ(preset.flops(), 4.0 * 11 * 3072 * 7168);
  EXPECT_EQ(preset.w, Type::mxfp8);
}

TEST(Workloads, BadOptionsAreRefusedByName) {
  for (const auto& [word, message] :
       std::map<std::string, std::string>{{"--shape=1,2,3", "--shape 1,2,3: expected B,M,N,K"},
                                          {"--shape=1,0,8,32", "is no whole number above 0"},
                                          {"--shape=1,8,12,32", "N must be a multiple of 8"},
                                          {"--shape=9999999,9999999,8,32", "too large"},
                                          {"--combo=nvfp4,int8", "expected nvfp4|mxfp4|mxfp8"},
                                          {"--atol=nan", "is no number above 0"},
                                          {"--dtype", "--dtype: it needs a value"},
                                          {"--nonesuch", "--nonesuch: no such option"},
                                          {"matmul", "matmul: no such option"}}) {
    const auto attempt = [&word = word] { cases_of(parse_options({word})); };
    EXPECT_THAT(attempt, testing::ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace gemm
