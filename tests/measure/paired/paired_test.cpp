#include "measure/paired/paired.hpp"

#include <gmock/gmock.h>

#include "analysis/compare/report.hpp"
#include "core/model/run_json.hpp"
#include "measure/paired/scripted.hpp"

namespace warpwatch::paired {
namespace {

using scripted::Cue;
using scripted::Script;
using testing::HasSubstr;

/// Samples of 1 ms times `factor`, in which each launch is off by about `noise`.
auto timings(int seed, double noise = 0.0005, const std::map<std::string, double>& factors = {}) {
  return [=](const Cue& cue) {
    std::mt19937 random(
        std::hash<std::string>{}(fmt::format("{} {} {}", seed, cue.name, cue.launch)));
    const double factor = factors.contains(cue.name) ? factors.at(cue.name) : 1;
    const double spread = cue.name == "noisy" ? 0.05 : noise;
    return std::vector(cue.samples,
                       1e-3 * factor * std::exp(std::normal_distribution(0.0, spread)(random)));
  };
}

[[noreturn]] void crash(const std::string& reason) {
  throw protocol::CaseEnded(Status::failed, reason);
}

class PairedRun : public testing::Test {
 protected:
  void measure_pair() {
    auto session = stage.session(settings);
    outcome = measure(session, scripted::suites(session, stage, {&base}),
                      scripted::suites(session, stage, {&head}), plan);
    comparison = outcome.judge();
  }
  const compare::Row& row(const std::string& name) {
    for (const auto& found : comparison.rows) {
      if (found.id.name == name) return found;
    }
    throw Error("no row for {}", name);
  }

  scripted::Stage stage;
  conductor::Settings settings;
  Plan plan;
  Script base{'A', {"a", "b"}, timings(1)};
  Script head{'B', {"a", "b"}, timings(2)};
  Outcome outcome;
  compare::Comparison comparison;
};

TEST_F(PairedRun, FindsTheSlowerCaseAndOnlyThat) {
  head.round = timings(2, 0.0005, {{"b", 1.05}});
  measure_pair();
  EXPECT_EQ(row("a").verdict, Verdict::unchanged);
  EXPECT_EQ(row("b").verdict, Verdict::regressed);
  EXPECT_NEAR(*row("b").change, 0.05, 0.002);
  EXPECT_EQ(stage.started, 0);
}

TEST_F(PairedRun, IsNotConvincedByFourPairsOfAKernelWithTwoSpeeds) {
  head.round = [](const Cue& cue) {
    return std::vector(cue.samples, cue.launch % 8 < 4 ? 1.03e-3 : 0.97e-3);
  };
  measure_pair();
  EXPECT_EQ(comparison.count(Verdict::regressed), 0);
}

TEST_F(PairedRun, BalancesTheOrderWithinAPairAndBetweenPairs) {
  base.cases = head.cases = {"a"};
  plan.pairs = 2;
  measure_pair();
  EXPECT_EQ(stage.rounds,
            "ABBAABBAABBAABBA"
            "BAABBAABBAABBAAB");
}

TEST_F(PairedRun, BlamesNeitherSideForAGpuThatKeepsSlowingDown) {
  base.round = head.round = [&](const Cue& cue) {
    return std::vector(cue.samples, 1e-3 * (1 + 0.2 * stage.clock));
  };
  measure_pair();
  EXPECT_EQ(comparison.count(Verdict::unchanged), 2);
}

TEST_F(PairedRun, StopsClearCasesEarlyAndSpendsTheRestOfItsDefaultTimeOnDoubtfulOnes) {
  base.cases = head.cases = {"a", "noisy"};
  measure_pair();
  EXPECT_EQ(row("a").launches, 4);
  EXPECT_GT(row("noisy").launches, 16);
  EXPECT_EQ(row("noisy").verdict, Verdict::inconclusive);
  EXPECT_NEAR(stage.clock, 15, 1);
  EXPECT_EQ(comparison.exit(), Exit::ok);
}

TEST_F(PairedRun, IsJudgedTheSameWhenSavedAndReadAgain) {
  base.cases = head.cases = {"a", "b", "noisy"};
  head.round = timings(2, 0.0005, {{"a", 1.03}, {"b", 1.03}});
  plan.thresholds = {0.005, {{"b", 0.05}}};
  measure_pair();
  std::vector<warpwatch::Run> runs;
  for_each_json(to_json_line(outcome.base) + to_json_line(outcome.head), "saved",
                [&](const Json& json) { runs.push_back(read_run(json)); });
  EXPECT_EQ(render(Outcome{runs[0], runs[1]}.judge(), Format::json),
            render(comparison, Format::json));
  EXPECT_EQ(row("a").verdict, Verdict::regressed);
  EXPECT_EQ(row("b").verdict, Verdict::unchanged);
  // Without its stopping rule, the same data would claim more than it shows.
  runs[1].judging->stopping = {};
  EXPECT_LT(Outcome({runs[0], runs[1]}).judge().rows[0].interval->half_width(),
            row("a").interval->half_width());
}

TEST_F(PairedRun, ListsTheCasesThatTheBudgetDidNotReach) {
  base.cases = head.cases = {"a", "b", "c", "d", "e", "f", "g", "h"};
  settings.budget = 1;
  measure_pair();
  EXPECT_LT(stage.clock, 1.3);
  EXPECT_EQ(row("a").launches, 1);
  EXPECT_EQ(row("h").verdict, Verdict::skipped);
  EXPECT_THAT(row("h").note, HasSubstr("budget"));
  EXPECT_EQ(comparison.exit(), Exit::some_failed);
  EXPECT_THAT(compare::headline(comparison), HasSubstr("the budget ran out for 8 cases"));
}

TEST_F(PairedRun, KeepsToAShortBudgetWithWholeLaunches) {
  base.cases = head.cases = {"a", "b", "c", "d", "e", "f", "g", "h"};
  settings.budget = 1.2;
  plan.turns = Turns::launches;
  measure_pair();
  EXPECT_LT(stage.clock, 1.2);
  EXPECT_TRUE(row("a").base && row("a").head);
  EXPECT_EQ(row("h").verdict, Verdict::skipped);
  EXPECT_EQ(stage.started, 0);
}

TEST_F(PairedRun, KeepsFinishedPairsWhenInterrupted) {
  head.round = [inner = head.round](const Cue& cue) {
    if (cue.launch == 3) throw os::Interrupted();
    return inner(cue);
  };
  measure_pair();
  EXPECT_TRUE(outcome.interrupted);
  EXPECT_EQ(row("a").launches, 3);
  EXPECT_EQ(outcome.base.results[1].launches.size(), 3);
  EXPECT_THAT(compare::headline(comparison), HasSubstr("interrupted"));
}

TEST_F(PairedRun, ReportsACrashInALaterPairOfHeadAndGoesOn) {
  head.round = [inner = head.round](const Cue& cue) {
    if (cue.name == "a" && cue.launch >= 2 && cue.round == 1) crash("illegal address");
    return inner(cue);
  };
  measure_pair();
  EXPECT_TRUE(row("a").broke);
  EXPECT_THAT(row("a").note, HasSubstr("illegal address"));
  EXPECT_EQ(row("b").verdict, Verdict::unchanged);
  EXPECT_EQ(comparison.exit(), Exit::regression);
}

TEST_F(PairedRun, FailsEveryCaseOfAHeadThatCannotStartWithoutTryingForEach) {
  int attempts = 0;
  head.on_start = [&] {
    ++attempts;
    crash("no licence");
  };
  measure_pair();
  EXPECT_TRUE(row("a").broke && row("b").broke);
  EXPECT_EQ(attempts, 2);  // Once beside base, and once alone.
}

TEST_F(PairedRun, MeasuresACaseThatOneSideLacksOnce) {
  head.cases = {"b", "c"};
  measure_pair();
  EXPECT_EQ(row("a").verdict, Verdict::removed);
  EXPECT_EQ(row("c").verdict, Verdict::added);
  EXPECT_EQ(outcome.head.results[1].launches.size(), 1);
}

TEST_F(PairedRun, RefusesSidesWithNothingInCommonBeforeMeasuring) {
  head.cases = {"c"};
  EXPECT_THROW(measure_pair(), Error);
  EXPECT_EQ(stage.rounds, "");
}

TEST_F(PairedRun, TakesTwoSingleProgramsAsOneSuite) {
  head.suite = "renamed";
  measure_pair();
  EXPECT_EQ(comparison.count(Verdict::unchanged), 2);
}

TEST_F(PairedRun, KeepsNamesakesInTwoProgramsApart) {
  auto other_base = base;
  auto other_head = head;
  auto fresh = head;
  other_base.suite = other_head.suite = "other";
  other_head.round = timings(2, 0.0005, {{"a", 2}});
  fresh.suite = "fresh";
  auto session = stage.session();
  const auto rows = measure(session, scripted::suites(session, stage, {&base, &other_base}),
                            scripted::suites(session, stage, {&other_head, &head, &fresh}))
                        .judge()
                        .rows;
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[0].verdict, Verdict::regressed);
  EXPECT_EQ(rows[2].verdict, Verdict::unchanged);
  EXPECT_EQ(rows[4].verdict, Verdict::added);
}

TEST_F(PairedRun, GivesBothSidesTheFallbacksOfEither) {
  base.gpu = head.gpu = true;
  base.on_open = [](const std::string&, protocol::Method& method) { method.gated = false; };
  head.on_open = [](const std::string&, protocol::Method& method) { method.cache = Cache::flush; };
  for (const auto turns : {Turns::rounds, Turns::launches}) {
    plan.turns = turns;
    measure_pair();
    EXPECT_EQ(outcome.base.results[0].cache.word(), "flush");
    EXPECT_EQ(outcome.head.results[0].gated, false);
    EXPECT_EQ(row("a").verdict, Verdict::unchanged);
    EXPECT_TRUE(comparison.warnings.empty());
  }
}

TEST_F(PairedRun, LeavesAChosenCacheModeAloneAndNamesIt) {
  head.on_open = [](const std::string&, protocol::Method& method) { method.cache = Cache::hot; };
  measure_pair();
  EXPECT_EQ(comparison.warnings.at(0).kind.word(), "different-cache");
}

TEST_F(PairedRun, GoesByWholeLaunchesForACaseThatDoesNotFitTwice) {
  base.on_open = head.on_open = [&](const std::string& name, protocol::Method&) {
    if (name == "a" && stage.open_cases > 0) crash("CUBLAS_STATUS_ALLOC_FAILED");
  };
  measure_pair();
  EXPECT_EQ(comparison.count(Verdict::unchanged), 2);
  EXPECT_EQ(row("a").warnings.at(0).kind.word(), "whole-launches");
  EXPECT_TRUE(row("b").warnings.empty());
}

TEST_F(PairedRun, TriesACaseAloneThatSkipsItselfBesideTheOtherSide) {
  base.on_open = head.on_open = [&](const std::string&, protocol::Method&) {
    if (stage.open_cases > 0) throw protocol::CaseEnded(Status::skipped, "needs 60 GB");
  };
  measure_pair();
  EXPECT_EQ(comparison.count(Verdict::unchanged), 2);
}

TEST_F(PairedRun, ReportsACrashThatComesAsTheBudgetRunsOut) {
  settings.budget = 10;
  head.round = [&, inner = head.round](const Cue& cue) {
    if (cue.name != "a" || cue.launch < 2) return inner(cue);
    stage.clock += 10;
    crash("illegal address");
  };
  measure_pair();
  EXPECT_TRUE(row("a").broke);
}

TEST_F(PairedRun, GivesBothSidesOneTimerThoughEachFallsBackInTurn) {
  base.gpu = head.gpu = true;
  base.on_open = [](const std::string&, protocol::Method& method) {
    if (method.timer == Timer::delayed) method.timer = Timer::events;
  };
  head.on_open = [](const std::string&, protocol::Method& method) {
    if (method.timer == Timer::cupti) method.timer = Timer::delayed;
  };
  std::swap(base.on_open, head.on_open);
  for (const auto turns : {Turns::rounds, Turns::launches}) {
    plan.turns = turns;
    measure_pair();
    EXPECT_EQ(outcome.base.results[0].timer.word(), "events");
    EXPECT_EQ(outcome.head.results[0].timer.word(), "events");
  }
}

TEST_F(PairedRun, GivesASuspectItsPairsBeforeAnyOtherCase) {
  base.cases.clear();
  for (int i = 0; i < 100; ++i) base.cases.push_back(std::to_string(i));
  head.cases = base.cases;
  base.round = timings(1, 0.02);
  head.round = timings(2, 0.02, {{"99", 1.1}});
  base.sample_seconds = head.sample_seconds = 1;  // Few rounds, to save time.
  settings.budget = 16;                           // Too little for six pairs of every case.
  measure_pair();
  EXPECT_EQ(row("99").verdict, Verdict::regressed);
  EXPECT_GE(row("99").launches, 8);
  EXPECT_LT(std::ranges::count_if(comparison.rows, [](auto& r) { return r.launches > 5; }), 10);
}

TEST_F(PairedRun, PursuesSlowLaunchesUntilTheyAreSettled) {
  base.cases = head.cases = {"a"};
  head.round = [](const Cue& cue) {
    // One in sixteen is too few to settle within 64 pairs.
    return std::vector(cue.samples, cue.launch == 1 || cue.launch % 16 == 5 ? 3e-3 : 1e-3);
  };
  base.sample_seconds = head.sample_seconds = 1;
  measure_pair();
  EXPECT_EQ(row("a").verdict, Verdict::regressed);
  EXPECT_THAT(row("a").note, HasSubstr("slow launches"));
}

TEST_F(PairedRun, FindsRareSlowCalls) {
  head.round = [inner = head.round](const Cue& cue) {
    auto samples = inner(cue);
    if (cue.name == "b" && cue.round % 4 == 1) samples[0] *= 10;
    return samples;
  };
  measure_pair();
  EXPECT_EQ(row("a").verdict, Verdict::unchanged);
  EXPECT_EQ(row("b").verdict, Verdict::regressed);
}

TEST_F(PairedRun, FailsACaseThatDoesNotFitEvenAlone) {
  head.on_open = [](const std::string& name, protocol::Method&) {
    if (name == "a") crash("out of memory");
  };
  measure_pair();
  EXPECT_TRUE(row("a").broke);
}

TEST_F(PairedRun, GoesByWholeLaunchesOnAGpuInExclusiveMode) {
  std::atomic<int> starts = 0;
  base.on_start = head.on_start = [&] {
    const int start = ++starts;
    if (start == 2 || (start > 2 && stage.started > 0)) crash("device is busy or unavailable");
  };
  measure_pair();
  EXPECT_EQ(comparison.count(Verdict::unchanged), 2);
  EXPECT_THAT(render(comparison, Format::table), HasSubstr("could not use the GPU at once"));
}

TEST_F(PairedRun, AlternatesWholeLaunchesWhenToldTo) {
  base.cases = head.cases = {"a"};
  plan.by_launches = {"suite"};
  base.on_start = head.on_start = [&] { EXPECT_EQ(stage.started, 0); };
  measure_pair();
  EXPECT_EQ(stage.rounds,
            "AABB"
            "BBAA"
            "AABB"
            "BBAA");
}

}  // namespace
}  // namespace warpwatch::paired
