#include "gpu/trace_data/collector.hpp"

#include <fstream>

#include "core/model/json.hpp"
#include "core/os/files.hpp"
#include "core/stats/estimate.hpp"
#include "property.hpp"

namespace warpwatch::trace_data {
namespace {

Work kernel(std::string_view name, std::uint64_t start, std::uint64_t end, std::uint32_t call = 1,
            int blocks = 1) {
  return {{.grid = {blocks, 1, 1}, .block = {32, 1, 1}, .name = name}, start, end, call, {0, 7}};
}

TraceData recorded(const Collector& collector) {
  auto snapshot = collector.snapshot();
  snapshot.add_extents();
  return snapshot.sums;
}

const Durations& range_of(const TraceData& all, const char* name, const char* side) {
  return all.cases.at({"", name, {{kRangeParam, side}}}).durations;
}

TEST(Durations, KeepExactSumsAndAFairSampleOfAMillion) {
  Durations durations;
  for (int i = 0; i < 1'000'000; ++i) durations.add(i);
  EXPECT_EQ(durations.count, 1'000'000);
  EXPECT_NEAR(durations.total, 499.9995, 1e-6);
  EXPECT_EQ(durations.samples.size(), Durations::kMostSamples);
  EXPECT_NEAR(stats::mean(durations.samples), 500e-6, 50e-6);
}

PROPERTY(Durations, MergeInProportionToTheirCounts, (std::uint8_t few, std::uint8_t many)) {
  Durations ones;
  Durations twos;
  for (int i = 0; i < few; ++i) ones.add(1000);
  for (int i = 0; i <= 10 * many; ++i) twos.add(2000);
  ones.merge(twos);
  RC_ASSERT(ones.count == few + 10U * many + 1);
  RC_ASSERT(ones.samples.size() == std::min(ones.count, Durations::kMostSamples));
  RC_ASSERT(std::abs(stats::mean(ones.samples) - ones.total / static_cast<double>(ones.count)) <
            6e-9);
}

TEST(Collector, MakesACaseOfEachKernelAndShape) {
  Collector collector;
  collector.add_code({{"_Z4scanPf", {"abc"}}});
  collector.add(kernel("_Z4scanPf", 100, 1100));
  collector.add(kernel("_Z4scanPf", 2000, 5000));
  collector.add(kernel("_Z4scanPf", 6000, 7000, 1, 8));
  collector.add(kernel("warpwatch_gate", 1, 2));
  const auto all = recorded(collector);
  ASSERT_EQ(all.cases.size(), 2);
  const auto& one = all.cases.at({"", "scan(float*)", {{"block", "32x1x1"}, {"grid", "1x1x1"}}});
  EXPECT_EQ(one.durations.samples, (std::vector{1e-6, 3e-6}));
  EXPECT_EQ(one.kernel.code_hash, "abc");
}

TEST(Collector, CountsRecordsWithoutUsableTimesAsDropped) {
  Collector collector;
  collector.add(kernel("k", 0, 0));
  collector.add(kernel("k", 9, 5));
  collector.add_dropped(3);
  EXPECT_TRUE(recorded(collector).cases.empty());
  EXPECT_EQ(recorded(collector).dropped, 5);
}

TEST(Collector, PoolsEndlessShapesAndNamesAndLosesNoLaunch) {
  Collector collector;
  for (int i = 1; i <= 6000; ++i) collector.add(kernel("k", 1, 2, 1, i));
  for (int i = 1; i <= 6000; ++i) collector.add(kernel(std::to_string(i), 1, 2));
  const auto all = recorded(collector);
  std::uint64_t launches = 0;
  for (const auto& [id, one] : all.cases) launches += one.durations.count;
  EXPECT_EQ(launches, 12'000);
  EXPECT_EQ(all.cases.size(), Collector::kMostCases + 1);
  EXPECT_EQ(all.cases.at({"", "k"}).durations.count, 2000);
  EXPECT_EQ(all.warnings.at(0).kind.word(), "pooled");
}

TEST(Collector, GivesARangeTheWorkThatItLaunchedHoweverLateThatRuns) {
  Collector collector;
  const auto outer = collector.open_range("outer", true, {10, 0});
  const auto inner = collector.open_range("inner", true, {20, 5});
  collector.close_range(inner, {30, 8});
  collector.close_range(outer, {50, 12});
  collector.close_range(collector.open_range("idle", true, {60, 13}), {70, 14});
  collector.add(kernel("k", 9000, 9500, 15));
  collector.add(kernel("k", 4000, 7000, 9));
  collector.add(kernel("k", 1000, 2000, 6));
  collector.add(kernel("k", 2500, 3000, 7));
  const auto all = recorded(collector);
  EXPECT_EQ(range_of(all, "inner", "gpu").total, 2e-6);
  EXPECT_EQ(range_of(all, "outer", "gpu").total, 6e-6);
  EXPECT_EQ(range_of(all, "outer", "host").total, 40e-9);
  EXPECT_FALSE(all.cases.contains({"", "idle", {{kRangeParam, "gpu"}}}));
}

TEST(Collector, GoesOnWithoutChangingASnapshotThatIsYetToBeSwept) {
  Collector collector;
  collector.close_range(collector.open_range("step", true, {10, 0}), {20, 5});
  collector.add(kernel("k", 1000, 2000, 1));
  auto snapshot = collector.snapshot();
  collector.add(kernel("k", 2000, 4000, 2));
  collector.close_range(collector.open_range("step", true, {30, 6}), {40, 8});
  collector.add(kernel("k", 5000, 6000, 7));
  snapshot.add_extents();
  EXPECT_EQ(range_of(snapshot.sums, "step", "gpu").samples, std::vector{1e-6});
  EXPECT_EQ(range_of(recorded(collector), "step", "gpu").samples, (std::vector{3e-6, 1e-6}));
}

TEST(Collector, GivesNoHashToANameThatSeveralBodiesOfCodeShare) {
  const auto hash = [](const TraceData& all) { return all.cases.begin()->second.kernel.code_hash; };
  Collector collector;
  collector.add_code({{"k", {"abc"}}});
  collector.add(kernel("k", 1, 2));
  collector.add_code({{"k", {"abc"}}});
  auto all = recorded(collector);
  EXPECT_EQ(hash(all), "abc");
  collector.add_code({{"k", {"def"}}});
  EXPECT_EQ(hash(recorded(collector)), "");

  Collector other_process;
  other_process.add_code({{"k", {"def"}}});
  other_process.add(kernel("k", 1, 2));
  all.merge(recorded(other_process));
  EXPECT_EQ(hash(all), "");
}

TEST(Windows, OutlastTheirOldestEdgesAndTheWrapOfCallNumbers) {
  Windows windows;
  std::uint32_t call = 0xffff'0000;
  windows.open(call, 1, 0);
  const std::uint64_t steps = Windows::kMostEdges;
  for (std::uint64_t i = 1; i <= steps; ++i) {
    windows.open(++call, i + 1, 1);
    const auto launch = ++call;
    windows.close(++call, i + 1);
    windows.add(launch, {1000 * i, 1000 * i + 500});
  }
  windows.close(++call, 1);
  const auto extents = windows.extents();
  EXPECT_DOUBLE_EQ(extents.at(0).total, (1000.0 * steps - 500) / 1e9);
  EXPECT_EQ(extents.at(1).count, steps);
}

TEST(TraceData, ReadsBackFromTheSpool) {
  Collector collector;
  collector.add(kernel("k", 100, 1100));
  collector.close_range(collector.open_range("a \"range\"", false, {1}), {9, 2});
  auto all = recorded(collector);
  all.merge({.profile = {4096, 2, {{"k", "", 0, 1e-3, {{16, "/a.cu", 3, "wait", 5}}}}},
             .gpu = Gpu{"H100"},
             .warnings = {{WarningKind("kind"), "text"}},
             .dropped = 3,
             .unfinished = 1});
  const os::TempDir spool;
  save(all, spool.path() / "1.json");
  EXPECT_EQ(load(spool.path() / "1.json"), all);
  all.merge(TraceData(all));
  EXPECT_EQ(all.profile.kernels.at(0).samples,
            (std::vector<PcSample>{{16, "/a.cu", 3, "wait", 10}}));
  EXPECT_EQ(all.warnings.size(), 1);
}

TEST(Timeline, IsJsonEvenAfterAKillInTheMiddleOfALine) {
  Collector collector(Timeline(1000, 42, "app"));
  collector.add(kernel("a\"b\n", 3500, 4507));
  const os::TempDir spool;
  std::ofstream(spool.path() / "1.events") << collector.take_events() << R"({"ph":"X","na)";
  write_timeline(spool.path(), spool.path() / "out");
  for_each_json(os::read_text(spool.path() / "out"), "out", [](const Json& json) {
    const auto events = json.items("traceEvents");
    ASSERT_EQ(events.size(), 3);
    EXPECT_EQ(events[1]["args"]["name"].string(), "GPU 0, stream 7");
    EXPECT_TRUE(events[2]["name"].string().starts_with("a\"b\n"));
    EXPECT_EQ(events[2]["ts"].number(), 2.5);
    EXPECT_EQ(events[2]["dur"].number(), 1.007);
  });
}

TEST(Timeline, CountsWhatDoesNotFitWhileTheSumsGoOn) {
  Collector collector(Timeline(1, 42, "app", 1000));
  for (int i = 0; i < 100; ++i) collector.add(kernel("k", 5, 6));
  EXPECT_LT(collector.take_events().size(), 1200);
  EXPECT_GT(recorded(collector).dropped_events, 80);
  EXPECT_EQ(recorded(collector).cases.begin()->second.durations.count, 100);
}

PROPERTY(Overlap, IsTheSumLessTheUnionInAnyOrder,
         (const std::vector<std::pair<std::uint8_t, std::uint8_t>>& intervals)) {
  Collector collector;
  std::map<int, std::uint64_t> depths;
  for (const auto& [start, length] : intervals) {
    collector.add(kernel("k", 1 + start, 1 + start + length % 20));
    for (int i = 0; i < length % 20; ++i) ++depths[start + i];
  }
  std::uint64_t expected = 0;
  for (const auto& [time, depth] : depths) expected += depth - 1;
  RC_ASSERT(recorded(collector).overlap == expected);
}

}  // namespace
}  // namespace warpwatch::trace_data
