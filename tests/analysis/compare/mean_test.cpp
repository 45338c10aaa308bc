#include <gmock/gmock.h>

#include "analysis/compare/report.hpp"
#include "analysis/compare/runs.hpp"
#include "property.hpp"

namespace warpwatch::compare {
namespace {

using namespace made_up;
using testing::HasSubstr;

/// Gives the factor on one call's time, from the numbers of its launch and of the call.
using Slowdown = std::function<double(int launch, int call)>;

const Slowdown kNone = [](int, int) { return 1; };

Slowdown every(int nth, double factor) {
  return [=](int, int call) { return call % nth == 0 ? factor : 1; };
}

class TheMean : public testing::Test {
 protected:
  /// Launches of 96 calls of about 100 µs, with 0.2% of noise in each launch and in each call.
  Result timed(const Slowdown& slowdown) {
    std::normal_distribution noise(1.0, 0.002);
    std::vector all(launches, std::vector<double>(96));
    for (int launch = 0; launch < launches; ++launch) {
      const double level = 100e-6 * noise(random);
      for (int call = 0; call < 96; ++call) {
        all[launch][call] = level * noise(random) * slowdown(launch, call);
      }
    }
    return sampled("a", all);
  }
  Row judged(const Slowdown& base, const Slowdown& head) {
    const auto run = paired ? in_turns : alone;
    comparison = compare(run({timed(base)}), run({timed(head)}));
    return comparison.rows[0];
  }
  Slowdown by_chance(double share, double factor) {
    return [=, this](int, int) { return std::bernoulli_distribution(share)(random) ? factor : 1; };
  }

  std::mt19937 random{1};
  int launches = 8;
  bool paired = true;
  Comparison comparison;
};

TEST_F(TheMean, NamesRareSlowCallsThoughBaseHasTwoNearModes) {
  EXPECT_THAT(judged(every(3, 1.04), every(16, 10)).note, HasSubstr("rare slow calls"));
}

TEST_F(TheMean, RisesWithOneSlowCallInSixteen) {
  for (const auto& design : {std::pair{true, 8}, {true, 4}, {false, 3}, {false, 1}}) {
    std::tie(paired, launches) = design;
    const auto row = judged(kNone, every(16, 10));
    EXPECT_EQ(row.verdict, Verdict::regressed) << launches;
    EXPECT_NEAR(*row.change, 0.5625, 0.01);
    EXPECT_THAT(row.note, HasSubstr("rare slow calls"));
    EXPECT_EQ(judged(every(16, 10), kNone).verdict, Verdict::improved) << launches;
  }
}

TEST_F(TheMean, RisesWithSlowCallsOfAnyRateAndSizeThatRecur) {
  EXPECT_EQ(judged(kNone, every(96, 30)).verdict, Verdict::regressed);
  EXPECT_EQ(judged(kNone, every(12, 1.5)).verdict, Verdict::regressed);
  EXPECT_EQ(judged(kNone, by_chance(0.03, 5)).verdict, Verdict::regressed);
  EXPECT_EQ(judged(every(16, 10), every(16, 20)).verdict, Verdict::regressed);
  launches = 12;
  EXPECT_EQ(judged(by_chance(0.01, 10), by_chance(0.07, 10)).verdict, Verdict::regressed);
}

TEST_F(TheMean, RisesInALargeSuiteIfEachLaunchOfOneSideHasAFewSlowCalls) {
  const auto padded = [&](const Slowdown& slowdown) {
    auto run = noisy(24, launches, [&] { return std::normal_distribution(0.0, 0.02)(random); });
    run.results.insert(run.results.begin(), timed(slowdown));
    return run;
  };
  const Slowdown uneven = [](int launch, int call) { return call < (launch < 5 ? 1 : 4) ? 20 : 1; };
  EXPECT_EQ(compare(padded(kNone), padded(uneven)).rows[0].verdict, Verdict::regressed);
}

TEST_F(TheMean, OfTheHostsTimeRisesOnlyWithSlowCallsThatRecur) {
  const auto on_host = [&](const Slowdown& slowdown) {
    auto result = timed(slowdown);
    result.metric = "host_time";
    return in_turns({result});
  };
  const Slowdown stalls = [](int launch, int call) { return launch < 2 && call == 0 ? 200 : 1; };
  EXPECT_EQ(compare(on_host(kNone), on_host(every(16, 10))).exit(), Exit::regression);
  EXPECT_EQ(compare(on_host(kNone), on_host(stalls)).rows[0].verdict, Verdict::unchanged);
}

TEST_F(TheMean, OutweighsAFasterTypicalCall) {
  const auto row = judged(kNone, [](int, int call) { return call % 16 == 0 ? 10 : 0.9; });
  EXPECT_EQ(row.verdict, Verdict::regressed);
}

TEST_F(TheMean, DoesNotBlameSlowCallsForAChangeInEveryCall) {
  const auto row = judged(every(16, 1.3), [](int, int) { return 1.8; });
  EXPECT_EQ(row.verdict, Verdict::regressed);
  EXPECT_EQ(row.note, "");
}

TEST_F(TheMean, RisesWithTheShareOfASlowMode) {
  const auto share = [](int percent) {
    return [=](int, int call) { return call < percent * 96 / 100 ? 10 : 1; };
  };
  const auto row = judged(share(30), share(48));
  EXPECT_EQ(row.verdict, Verdict::regressed);
  EXPECT_NEAR(*row.change, 0.465, 0.01);
  EXPECT_THAT(row.note, HasSubstr("a shift between two modes"));
  EXPECT_EQ(judged(by_chance(0.3, 10), by_chance(0.48, 10)).verdict, Verdict::regressed);
  EXPECT_EQ(judged(share(70), share(80)).verdict, Verdict::regressed);
}

TEST_F(TheMean, IsNotUnchangedWithOneSlowLaunchInEightAndRegressesWithMore) {
  const Slowdown eighth = [](int launch, int) { return launch % 8 == 3 ? 3 : 1; };
  auto row = judged(kNone, eighth);
  EXPECT_EQ(row.verdict, Verdict::inconclusive);
  EXPECT_THAT(row.note, HasSubstr("slow launches: 1 of 8 in head"));
  EXPECT_THAT(headline(comparison), testing::ContainsRegex("^Unsettled.*suspect: a \\+2"));
  launches = 64;
  row = judged(kNone, eighth);
  EXPECT_EQ(row.verdict, Verdict::regressed);
  EXPECT_NEAR(*row.change, 0.25, 0.01);
}

TEST_F(TheMean, IgnoresStraysOnBothSides) {
  int unchanged = 0;
  for (int i = 0; i < 40; ++i) {
    const auto verdict = judged(by_chance(0.03, 10), by_chance(0.03, 10)).verdict;
    ASSERT_THAT(verdict, testing::AnyOf(Verdict::unchanged, Verdict::inconclusive));
    unchanged += verdict == Verdict::unchanged ? 1 : 0;
  }
  EXPECT_GE(unchanged, 36);
  const auto slow_launch = [](int which) {
    return [=](int launch, int) { return launch == which ? 1.5 : 1; };
  };
  EXPECT_EQ(judged(slow_launch(2), slow_launch(2)).verdict, Verdict::unchanged);
  EXPECT_FALSE(judged(slow_launch(2), slow_launch(5)).suspect);
}

TEST_F(TheMean, IgnoresOneBurstThatDoesNotRecur) {
  const auto burst = [](int launch, int call) { return launch == 2 && call < 5 ? 20 : 1; };
  EXPECT_EQ(judged(kNone, burst).verdict, Verdict::unchanged);
}

TEST_F(TheMean, DoesNotLetStraysHideARegressionOfEveryCall) {
  const auto slower = [](const Slowdown& strays) {
    return [=](int launch, int call) { return 1.03 * strays(launch, call); };
  };
  const Slowdown slow_launch = [](int launch, int) { return launch == 2 ? 3 : 1; };
  EXPECT_EQ(judged(by_chance(0.03, 10), slower(by_chance(0.03, 10))).verdict, Verdict::regressed);
  EXPECT_EQ(judged(slow_launch, slower(kNone)).verdict, Verdict::regressed);
  EXPECT_EQ(judged(kNone, slower(slow_launch)).verdict, Verdict::regressed);
}

PROPERTY(SlowCalls, LeaveTheChangeInsideItsInterval, (unsigned seed)) {
  std::mt19937 random(seed);
  const auto side = [&] {
    std::bernoulli_distribution slow(static_cast<double>(random() % 50) / 100);
    std::vector all(2 + seed % 8, std::vector<double>(24));
    for (auto& launch : all) {
      for (double& x : launch) x = std::lognormal_distribution(slow(random) * 2.0, 0.01)(random);
    }
    return in_turns({sampled("a", all)});
  };
  const auto row = compare(side(), side()).rows[0];
  RC_ASSERT(row.interval->low <= *row.change && *row.change <= row.interval->high);
  if (row.verdict == Verdict::regressed) RC_ASSERT(row.interval->low > 0);
  if (row.verdict == Verdict::improved) RC_ASSERT(row.interval->high < 0);
}

}  // namespace
}  // namespace warpwatch::compare
