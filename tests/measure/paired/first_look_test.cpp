// Comparisons of workers that tell their work and gaps, and repeat a case within a process.
#include <gmock/gmock.h>

#include "analysis/compare/report.hpp"
#include "core/model/run_json.hpp"
#include "measure/paired/paired.hpp"
#include "measure/paired/scripted.hpp"

namespace warpwatch::paired {
namespace {

/// A side whose cases take 100 µs. Its members are shares of that, or standard deviations.
struct Build {
  int seed = 0;
  std::map<std::string, double> factors;
  std::map<std::string, Work> works;
  double of_memory = 0.002;
  double of_process = 0;
  double gaps = 0;  ///< At a context's usual level.
  double launches = 2;
  double host = 1;
  bool repeatable = true;
  bool is_graph = false;

  [[nodiscard]] double normal(const std::string& what) const {
    std::mt19937 random(std::hash<std::string>{}(fmt::format("{} {}", seed, what)));
    return std::normal_distribution()(random);
  }
  [[nodiscard]] double level(const scripted::Cue& cue) const {
    return normal(fmt::format("context {}", cue.launch)) > 0 ? 1.08 : 0.92;
  }

  [[nodiscard]] scripted::Script script(int cases) const {
    scripted::Script script{.sample_seconds = 1e-4, .gpu = true};
    for (int i = 0; i < cases; ++i) script.cases.push_back(std::to_string(i));
    script.round = [this](const scripted::Cue& cue) {
      const double offset =
          of_process * normal(fmt::format("{} {}", cue.name, cue.launch)) +
          of_memory * normal(fmt::format("{} {} {}", cue.name, cue.launch, cue.repeat));
      const double factor = factors.contains(cue.name) ? factors.at(cue.name) : 1;
      return std::vector(cue.samples, 1e-4 * (factor + offset + gaps * level(cue)));
    };
    script.opened = [this](const scripted::Cue&, protocol::Opened& opened) {
      opened.warm = true;
      opened.repeatable = repeatable;
    };
    script.host = [this](const scripted::Cue& cue) {
      return std::vector(cue.samples, 1e-4 * host);
    };
    script.closed = [this](const scripted::Cue& cue) {
      protocol::Closed closed{.kernels = {{.name = "kernel", .count = launches}},
                              .work = works.contains(cue.name) ? works.at(cue.name) : Work()};
      if (gaps > 0) closed.gaps = {1e-4 * gaps * level(cue), 1e-6 * level(cue)};
      if (is_graph) closed.gaps->control.reset();
      return closed;
    };
    return script;
  }
};

class FirstLook : public testing::Test {
 protected:
  void measure_cases(int cases) {
    stage.clock = 0;
    auto before = base.script(cases);
    auto after = head.script(cases);
    before.on_start = [&] { ++processes; };
    if (edit) edit(after);
    auto session = stage.session(settings);
    outcome = measure(session, scripted::suites(session, stage, {&before}),
                      scripted::suites(session, stage, {&after}), plan);
    comparison = outcome.judge();
    wanted_second_parents = session.wants_second_parents;
  }
  const compare::Row& row(const std::string& name, const std::string& metric = "time") {
    return *std::ranges::find_if(comparison.rows, [&](const compare::Row& one) {
      return one.id.name == name && one.metric == metric;
    });
  }

  scripted::Stage stage;
  conductor::Settings settings;
  Plan plan;
  Build base{1};
  Build head{2};
  std::function<void(scripted::Script&)> edit;
  bool wanted_second_parents = false;
  int processes = 0;
  Outcome outcome;
  compare::Comparison comparison;
};

TEST_F(FirstLook, AHostThatIsALittleSlowerIsMeasuredAgainFromOtherParents) {
  for (const double host : {1.0, 1.15, 1.5}) {
    head.host = host;
    measure_cases(1);
    EXPECT_EQ(wanted_second_parents, host == 1.15) << host;
    EXPECT_EQ(row("0", "host_time").processes >= 8, host == 1.15) << host;
    EXPECT_EQ(row("0", "host_time").verdict == Verdict::regressed, host > 1) << host;
  }
}

TEST_F(FirstLook, SpendsItsTimeOnTheCasesThatChangedByWorkOrByTimeAlone) {
  head.factors = {{"7", 1.04}, {"70", 1.04}};
  head.works = {{"7", {.inputs = "edited"}}, {"8", {.inputs = "as quick"}}};
  measure_cases(200);
  EXPECT_EQ(comparison.count(Verdict::regressed), 2);
  EXPECT_EQ(comparison.count(Verdict::unchanged), 198);
  EXPECT_EQ(row("7").verdict, Verdict::regressed);
  EXPECT_THAT(row("7").note, testing::HasSubstr("other data"));
  EXPECT_EQ(row("70").verdict, Verdict::regressed);
  EXPECT_GE(row("70").processes, 8);
  EXPECT_EQ(row("8").basis, Basis::paired);
  EXPECT_GT(std::ranges::count(comparison.rows, 1, &compare::Row::launches), 2 * 180);
  EXPECT_THAT(render(comparison, Format::table),
              testing::HasSubstr("Unchanged by their work: 197 cases"));
}

TEST_F(FirstLook, IsJudgedTheSameWhenSavedAndReadAgain) {
  base.gaps = head.gaps = 0.3;
  head.factors = {{"1", 1.05}};
  measure_cases(3);
  std::vector<warpwatch::Run> runs;
  for_each_json(to_json_line(outcome.base) + to_json_line(outcome.head), "saved",
                [&](const Json& json) { runs.push_back(read_run(json)); });
  EXPECT_EQ(runs[1].results, outcome.head.results);
  EXPECT_EQ(render(Outcome{runs[0], runs[1]}.judge(), Format::json),
            render(comparison, Format::json));
}

TEST_F(FirstLook, GivesASmallSuiteMoreProcessesThanItsVerdictsNeed) {
  measure_cases(3);
  EXPECT_EQ(processes, 4);
  EXPECT_EQ(row("0").basis, Basis::work);
}

TEST_F(FirstLook, StillJudgesTheHostsTime) {
  head.host = 1.3;
  measure_cases(150);
  EXPECT_EQ(row("9").basis, Basis::work);
  EXPECT_EQ(row("9", "host_time").verdict, Verdict::regressed);
}

TEST_F(FirstLook, FindsRareSlowCallsBehindTheSameWork) {
  edit = [](scripted::Script& script) {
    script.round = [inner = script.round](const scripted::Cue& cue) {
      auto samples = inner(cue);
      if (cue.name == "5" && cue.round == 1) samples[0] *= 10;
      return samples;
    };
  };
  measure_cases(150);
  EXPECT_EQ(row("5").verdict, Verdict::regressed);
}

TEST_F(FirstLook, ReachesEveryCaseBeforeItRepeatsOne) {
  settings.budget = 4;
  for (int i = 0; i < 50; ++i) head.works[std::to_string(i)] = {.kernels = "edited"};
  measure_cases(120);
  EXPECT_EQ(row("119").verdict, Verdict::unchanged);
  EXPECT_EQ(comparison.exit(), Exit::some_failed);
}

TEST_F(FirstLook, SettlesANoisyAllocationWithFarFewerProcessesThanPairs) {
  base.of_memory = head.of_memory = 0.008;
  head.works = {{"0", {.kernels = "edited"}}};
  head.factors = {{"0", 1.02}};
  measure_cases(1);
  EXPECT_EQ(row("0").verdict, Verdict::regressed);
  EXPECT_GE(row("0").launches, 2 * processes);
}

TEST_F(FirstLook, TakesNoOffsetOfAProcessForAChange) {
  base.of_process = head.of_process = 0.015;
  settings.budget = 5;
  for (int i = 0; i < 6; ++i) head.works[std::to_string(i)] = {.kernels = "edited"};
  for (base.seed = 10, head.seed = 11; base.seed < 30; base.seed += 2, head.seed += 2) {
    measure_cases(6);
    EXPECT_EQ(comparison.count(Verdict::regressed) + comparison.count(Verdict::improved), 0);
  }
  EXPECT_TRUE(row("0").by_process);
}

TEST_F(FirstLook, RestsNoSmallChangeOnOnePairOfProcesses) {
  head.factors = {{"0", 1.05}};
  plan = {.pairs = 1, .repeats = 8};
  measure_cases(1);
  EXPECT_EQ(row("0").launches, 8);
  EXPECT_EQ(row("0").verdict, Verdict::inconclusive);
}

TEST_F(FirstLook, GivesATunedCaseOnePairInEachProcess) {
  head.repeatable = false;
  head.works = {{"0", {.kernels = "edited"}}};
  measure_cases(1);
  EXPECT_EQ(row("0").launches, processes);
}

TEST_F(FirstLook, ForgivesACaseThatCannotBeSetUpTwice) {
  head.works = {{"0", {.kernels = "edited"}}};
  edit = [](scripted::Script& script) {
    script.opened = [inner = script.opened](const scripted::Cue& cue, protocol::Opened& opened) {
      if (cue.repeat > 0) throw protocol::CaseEnded(Status::failed, "its data is gone");
      inner(cue, opened);
    };
  };
  measure_cases(1);
  EXPECT_EQ(row("0").verdict, Verdict::unchanged);
  EXPECT_THAT(render(comparison, Format::table), testing::HasSubstr("in head: its data is gone"));
}

TEST_F(FirstLook, NeverGivesUpANoisyCaseBeforeItHasEnoughPairs) {
  base.repeatable = false;
  base.of_memory = head.of_memory = 0.012;
  edit = [&](scripted::Script& script) { script.on_start = [&] { stage.clock += 1; }; };
  for (base.seed = 10, head.seed = 11; base.seed < 22; base.seed += 2, head.seed += 2) {
    measure_cases(8);
    EXPECT_EQ(comparison.exit(), Exit::ok);
  }
}

TEST_F(FirstLook, FindsASlowdownInHalfOfTheHostsCalls) {
  edit = [](scripted::Script& script) {
    script.host = [inner = script.host](const scripted::Cue& cue) {
      auto samples = inner(cue);
      if (cue.hosts / cue.samples % 2 == 1) std::ranges::fill(samples, 1.4 * samples[0]);
      return samples;
    };
  };
  measure_cases(2);
  EXPECT_EQ(row("0", "host_time").verdict, Verdict::regressed);
}

TEST_F(FirstLook, ADoubledHostTimeIsASuspectUntilThereArePairsToJudgeIt) {
  head.host = 2;
  plan.pairs = 1;
  measure_cases(1);
  EXPECT_EQ(row("0", "host_time").verdict, Verdict::inconclusive);
  EXPECT_TRUE(row("0", "host_time").suspect);
  EXPECT_FALSE(row("0", "host_time").quiet);
}

TEST_F(FirstLook, ANoisyHostGetsMoreCallsOfItsOwnAndAQuietOneNone) {
  const auto calls = [&](const char* metric) {
    const auto& results = outcome.head.results;
    return std::ranges::find(results, metric, &Result::metric)->launches[0].samples().size();
  };
  measure_cases(1);
  const std::array quiet{calls("time"), calls("host_time")};
  edit = [](scripted::Script& script) {
    script.host = [inner = script.host](const scripted::Cue& cue) {
      auto samples = inner(cue);
      for (std::size_t i = 1; i < samples.size(); ++i) samples[i] *= 1.5;
      return samples;
    };
  };
  measure_cases(1);
  EXPECT_EQ(calls("time"), quiet[0]);
  EXPECT_GT(calls("host_time"), 4 * quiet[1]);
}

TEST_F(FirstLook, ASmallChangeOfCodeGetsNoMorePairsThanProveIt) {
  head.factors["0"] = 1.04;
  head.works["0"] = {.kernels = "edited"};
  measure_cases(1);
  EXPECT_EQ(row("0").verdict, Verdict::regressed);
  EXPECT_EQ(row("0").launches, 8);
}

TEST_F(FirstLook, ReachesTheNextProgramBeforeItRepeatsACase) {
  for (int i = 0; i < 20; ++i) head.works[std::to_string(i)] = {.kernels = "edited"};
  std::array scripts{base.script(20), head.script(20), base.script(20), head.script(20)};
  scripts[2].suite = scripts[3].suite = "other";
  auto session = stage.session({.budget = 1.9});
  const auto runs = measure(session, scripted::suites(session, stage, {&scripts[0], &scripts[2]}),
                            scripted::suites(session, stage, {&scripts[1], &scripts[3]}));
  EXPECT_EQ(runs.head.count(Status::skipped), 0);
}

TEST_F(FirstLook, TakesTheContextOutOfTheGaps) {
  base.gaps = head.gaps = 0.4;
  head.works = {{"0", {.kernels = "edited"}}, {"1", {.kernels = "edited"}}};
  head.factors = {{"1", 1.03}};
  measure_cases(2);
  EXPECT_EQ(row("0").verdict, Verdict::unchanged);
  EXPECT_EQ(row("1").verdict, Verdict::regressed);
  EXPECT_LE(processes, 6);
}

TEST_F(FirstLook, CountsARealChangeInTheGapsWithOtherWorkOrTheSame) {
  base.gaps = 0.4;
  for (const auto& [gaps, launches, arguments] :
       {std::tuple(0.425, 3, "edited"), {0.45, 2, "edited"}, {0.45, 2, ""}}) {
    head.launches = launches;
    head.gaps = gaps;
    head.works = {{"0", {.arguments = arguments}}};
    measure_cases(1);
    EXPECT_EQ(row("0").verdict, Verdict::regressed);
    EXPECT_NEAR(*row("0").change, (gaps - 0.4) / 1.4, 0.005);
  }
}

TEST_F(FirstLook, IsNotConvincedByAFewProcessesThatLeanOneWayWithAGraph) {
  base.gaps = head.gaps = 0.01;
  base.is_graph = head.is_graph = true;
  head.works = {{"0", {.kernels = "edited"}}};
  edit = [](scripted::Script& script) {
    script.round = [inner = script.round](const scripted::Cue& cue) {
      auto samples = inner(cue);
      for (double& sample : samples) sample *= cue.launch % 10 < 5 ? 1.013 : 0.987;
      return samples;
    };
  };
  measure_cases(1);
  EXPECT_EQ(comparison.count(Verdict::regressed), 0);
}

TEST_F(FirstLook, RunsOneSideInOneProcessAndAllowsForItsGaps) {
  base.gaps = 0.4;
  const auto run = [&](int seed) {
    base.seed = seed;
    auto script = base.script(100);
    script.on_start = [&] { ++processes; };
    auto session = stage.session({.budget = 1});
    return single::measure(session, scripted::suites(session, stage, {&script})).run;
  };
  const auto first = run(0);
  EXPECT_EQ(processes, 1);
  EXPECT_EQ(first.results[0].launches.size(), 3);
  EXPECT_GT(first.results[0].interval->half_width(), 0.08 * 0.4e-4);
  for (int seed = 1; seed < 6; ++seed) {
    EXPECT_FALSE(compare::compare(first, run(seed)).has_open_regression());
    EXPECT_FALSE(compare::compare(run(seed), first).has_open_regression());
  }
}

}  // namespace
}  // namespace warpwatch::paired
