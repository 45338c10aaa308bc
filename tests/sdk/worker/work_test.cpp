#include "sdk/worker/work.hpp"

#include <gmock/gmock.h>

#include "sdk/worker/rig.hpp"

namespace warpwatch {
namespace {

struct Choices {
  const char* kernel = "kernel";
  std::size_t touched = 64;
  char input = 1;
  char table = 1;  ///< The benchmark's own memory.
};

Work work_of(const Choices& choices) {
  Rig rig;
  rig.compared = true;
  rig.run([&](State& state) {
    auto in = state.input(std::vector<char>(1 << 18, choices.input));
    const std::vector<char> table(64, choices.table);
    state.measure([&](Call call) {
      rig.device.launch(1000, in[call], choices.touched, choices.kernel);
      rig.device.launch(1000, table.data(), table.size());
    });
  });
  return rig.closed.work.value();
}

TEST(Work, IsTheSameOnOtherMemoryAndNamesThePartThatChanged) {
  const auto usual = work_of({});
  const auto differences = [&](const Choices& choices) {
    const auto work = work_of(choices);
    return std::array{work.kernels != usual.kernels, work.arguments != usual.arguments,
                      work.inputs != usual.inputs};
  };
  using testing::ElementsAre;
  EXPECT_THAT(differences({}), ElementsAre(false, false, false));
  EXPECT_THAT(differences({.kernel = "another"}), ElementsAre(true, false, false));
  EXPECT_THAT(differences({.touched = 128}), ElementsAre(false, true, false));
  EXPECT_THAT(differences({.input = 2}), ElementsAre(false, false, true));
  EXPECT_THAT(differences({.table = 2}), ElementsAre(false, false, true));
}

TEST(Work, PassesOverThePaddingAfterAnEnumAndNothingElse) {
  Rig rig;
  const auto hash = [&](std::uint64_t word) {
    gpu::Launches seen;
    seen.arguments.emplace_back(reinterpret_cast<const char*>(&word), sizeof word);
    return worker::hash_arguments(rig.device, seen);
  };
  EXPECT_EQ(hash(0x2'0000'000F), hash(0x2'CC93'A80F));
  EXPECT_NE(hash(0x2'0000'000F), hash(0x2'0000'0006));
  EXPECT_NE(hash(0x2'0000'000F), hash(0x4'0000'000F));
  EXPECT_NE(hash(1025), hash(2049));
  EXPECT_NE(hash(0x2'0000'1000), hash(0x2'0000'2000));
}

TEST(Work, IsUnknownWithoutCupti) {
  Rig rig;
  rig.compared = true;
  rig.device.has_cupti = false;
  rig.read(1 << 18, 1 << 18);
  EXPECT_FALSE(rig.closed.work);
  EXPECT_FALSE(rig.opened.repeatable);
}

TEST(Gaps, AreGivenBesideAControlForSeveralLaunches) {
  for (const int launches : {1, 4}) {
    Rig rig;
    rig.device.gap_ns = 900;
    rig.run([&](State& state) {
      state.measure([&](Call /*call*/) {
        for (int i = 0; i < launches; ++i) rig.device.launch(1000);
      });
    });
    EXPECT_TRUE(rig.opened.repeatable);
    ASSERT_EQ(rig.closed.gaps.has_value(), launches > 1);
    if (launches == 1) continue;
    EXPECT_NEAR(rig.closed.gaps->seconds, 2700e-9, 1e-12);
    EXPECT_NEAR(rig.closed.gaps->control.value(), 900e-9, 1e-12);
    EXPECT_EQ(rig.closed.kernels.size(), 1);
  }
}

}  // namespace
}  // namespace warpwatch
