#include "core/stats/difference.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/stats/fisher.hpp"
#include "core/stats/modes.hpp"
#include "property.hpp"

namespace warpwatch::stats {
namespace {

std::vector<Reading> pairs_of(const std::vector<double>& differences, double variance = 0) {
  std::vector<Reading> pairs;
  pairs.reserve(differences.size());
  for (const double difference : differences) pairs.push_back({difference, variance});
  return pairs;
}

TEST(PairedDifference, GivesStudentsIntervalForHisSleepData) {
  const auto interval =
      paired_difference(pairs_of({1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4})).interval(0.05);
  EXPECT_NEAR(interval.low, 0.7001, 1e-4);
  EXPECT_NEAR(interval.high, 2.4599, 1e-4);
}

TEST(PairedDifference, IsNoSurerThanItsSamplesAllow) {
  EXPECT_DOUBLE_EQ(paired_difference(pairs_of({0.03, 0.03, 0.03, 0.03}, 1e-4)).error, 0.005);
}

TEST(PairedDifference, PullsInOneDisturbedPairOfEight) {
  const auto difference =
      paired_difference(pairs_of({0.02, 0.021, 0.019, -0.5, 0.02, 0.02, 0.021, 0.019}));
  EXPECT_EQ(difference.outliers, 1);
  EXPECT_NEAR(difference.estimate, 0.018, 0.001);
}

TEST(PairedDifference, KeepsASlowModeThatAQuarterOfThePairsShow) {
  EXPECT_DOUBLE_EQ(paired_difference(pairs_of({0, 0, 0, 0.4, 0, 0, 0, 0.4})).estimate, 0.1);
}

PROPERTY(PairedDifference, IsMirroredWhenTheSidesAreSwapped,
         (short a, short b, std::vector<short> rest)) {
  rest.insert(rest.end(), {a, b});
  std::vector<double> forth;
  std::vector<double> back;
  for (const short x : rest) {
    forth.push_back(std::pow(x / 1e4, 3));
    back.push_back(-forth.back());
  }
  const auto one = paired_difference(pairs_of(forth));
  const auto other = paired_difference(pairs_of(back));
  RC_ASSERT(std::abs(one.estimate + other.estimate) < 1e-9);
  RC_ASSERT(std::abs(one.error - other.error) < 1e-9);
}

TEST(Reading, OfSamplesOnOneTimerStepHasTheRoundingError) {
  EXPECT_DOUBLE_EQ(reading_of({1024, 1024, 1024}, 32).variance, 32.0 * 32 / 12);
  EXPECT_EQ(reading_of({1024}, 32).variance, 0);
}

TEST(WithVariance, GivesSatterthwaitesFreedom) {
  const std::vector<VariancePart> parts{{1, 4}, {3, 9}};
  EXPECT_EQ(with_variance(0, parts).freedom, 12);  // 16 / (1/4 + 1), rounded down.
  EXPECT_EQ(with_variance(0, parts).error, 2);
}

TEST(TwoModes, AreFoundOnlyAcrossAGapWiderThanTheTimersSteps) {
  std::vector<double> samples(100, 1000);
  std::fill_n(samples.begin(), 40, 1032);
  EXPECT_FALSE(two_modes(samples, 32));
  std::fill_n(samples.begin(), 40, 1500);
  EXPECT_EQ(two_modes(samples, 32)->high, 1500);
  EXPECT_EQ(two_modes(samples, 32)->high_share, 0.4);
  for (int i = 0; i < 100; ++i) samples[i] = 1000 + 10 * i;
  EXPECT_FALSE(two_modes(samples, 32));
}

TEST(Offsets, AreThoseOfAnAnalysisOfVarianceWorkedByHand) {
  // The mean squares are 13.5 between the groups and 1 within, on 1 and 4 degrees.
  const std::vector<std::vector<double>> groups{{1, 2, 3}, {4, 5, 6}};
  const auto offsets = offsets_of(groups);
  EXPECT_NEAR(offsets.chance, 0.02131, 1e-5);
  EXPECT_NEAR(offsets.in_mean.variance, 12.5 / 6, 1e-12);
}

TEST(Offsets, AreSeenByChanceAsOftenAsTheirLevelSays) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  int seen = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::vector<double>> groups{{0}, {0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}};
    for (auto& group : groups) std::ranges::generate(group, [&] { return noise(random); });
    seen += offsets_of(groups).chance < 0.1 ? 1 : 0;
  }
  EXPECT_NEAR(seen, 200, 40);
}

TEST(FishersTest, GivesTheChancesOfTheLadyTastingTea) {
  EXPECT_NEAR(fisher_chance({4, 4}, {0, 4}), 1 / 70.0, 1e-12);
  EXPECT_NEAR(fisher_chance({3, 4}, {1, 4}), 17 / 70.0, 1e-12);
  EXPECT_NEAR(fisher_chance({0, 4}, {4, 4}), 1, 1e-12);
}

TEST(PairedDifference, PullsInNeitherTailIfOneIsTheCasesOwnBehaviour) {
  std::vector<double> differences(24);
  std::fill_n(differences.begin(), 4, 0.3);
  std::fill_n(differences.rbegin(), 3, -0.3);
  const auto difference = paired_difference(pairs_of(differences));
  EXPECT_EQ(difference.outliers, 0);
  EXPECT_NEAR(difference.estimate, 0.3 / 24, 1e-12);
}

}  // namespace
}  // namespace warpwatch::stats
