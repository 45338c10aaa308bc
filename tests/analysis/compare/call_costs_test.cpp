#include "analysis/compare/call_costs.hpp"

#include <gmock/gmock.h>

#include "analysis/compare/headline.hpp"
#include "analysis/compare/report.hpp"
#include "analysis/compare/runs.hpp"

namespace warpwatch::compare {
namespace {

/// One case in six launches, with times in microseconds. `wobble` is the host's noise.
Run run_costing(double time, double host, double memory = 0, double wobble = 0.01) {
  std::vector<double> hosts;
  for (const double sign : {1, -1, -1, 1, 1, -1})
    hosts.push_back(1e-6 * host * (1 + sign * wobble));
  auto run = made_up::in_turns({made_up::launched("f", std::vector(6, 1e-6 * time)),
                                made_up::launched("f", hosts), made_up::number("f", memory, "B")});
  run.results[1].metric = "host_time";
  run.results[2].metric = "device_memory";
  run.results[2].exact = true;
  return run;
}

Verdict host_verdict(double time, double base, double head) {
  return compare(run_costing(time, base), run_costing(time, head, 0, -0.01)).rows.at(1).verdict;
}

TEST(CallCosts, TheHostsTimeRegressesOnlyByEnoughToSlowACaller) {
  EXPECT_EQ(host_verdict(5, 4, 44), Verdict::regressed);
  EXPECT_EQ(host_verdict(100, 75, 120), Verdict::regressed);
  EXPECT_EQ(host_verdict(100, 120, 75), Verdict::improved);
  EXPECT_EQ(host_verdict(5, 20, 21), Verdict::unchanged);
  EXPECT_EQ(host_verdict(1000, 20, 40), Verdict::unchanged);
  EXPECT_EQ(host_verdict(1000, 20, 80), Verdict::regressed);
}

/// The diagnosis of a host's time that went from 20 to 60 µs.
diagnosis::Diagnosis why_host_grew(double head_time, double head_launches, bool gated) {
  auto base = run_costing(15, 20);
  auto head = run_costing(head_time, 60, 0, -0.01);
  base.results[0].kernels = {{.name = "k", .count = 2}};
  head.results[0].kernels = {{.name = "k", .count = head_launches}};
  base.results[0].gated = head.results[0].gated = gated;
  base.results[1].functions = {{"f (a.py)", 10e-6}, {"g (a.py)", 5e-6}};
  head.results[1].functions = {{"f (a.py)", 12e-6}, {"h (b.py)", 38e-6}};
  return compare(base, head).rows.at(1).why.diagnosis;
}

TEST(CallCosts, ASlowerHostIsPutDownToItsCodeItsLaunchesOrItsWaiting) {
  EXPECT_EQ(why_host_grew(15, 2, true).text(),
            "More time in the host's code around the same number of launches (2). Under Python's "
            "profiler: +38.00 µs in h (b.py).");
  EXPECT_EQ(why_host_grew(15, 6, true).cause, "host-launches");
  EXPECT_EQ(why_host_grew(55, 2, false).cause, "host-waits");
  EXPECT_EQ(why_host_grew(55, 2, true).cause, "host-code");
}

TEST(CallCosts, OnlyThoseThatChangedHaveRows) {
  const auto same = compare(run_costing(5, 20, 1e6), run_costing(5, 21, 1e6, -0.06));
  EXPECT_EQ(same.rows.at(1).verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_bounded_enough(same.rows.at(1)));
  EXPECT_EQ(headline(same), "No change: 1 unchanged");
  EXPECT_THAT(render(same, Format::table), testing::Not(testing::HasSubstr("host_time")));
  EXPECT_THAT(render(same, Format::json), testing::HasSubstr("host_time"));

  const auto more = compare(run_costing(5, 20, 66 << 20), run_costing(5, 20, 192 << 20));
  EXPECT_EQ(headline(more), "Regression: 1 regressed, 1 unchanged");
  EXPECT_THAT(render(more, Format::table), testing::HasSubstr("f device_memory"));
}

TEST(CallCosts, AHostTimeThatCouldHideALargeChangeIsMeasuredFurther) {
  const auto noisy = compare(run_costing(5, 20, 0, 0.3), run_costing(5, 20, 0, -0.3));
  EXPECT_FALSE(is_bounded_enough(noisy.rows.at(1)));
}

TEST(CallCosts, AHostTimeThatSeemsToHaveGrownHasARowEvenWithoutAVerdict) {
  Row host{.metric = "host_time", .change = 0.3, .interval = Interval{0.02, 0.6}};
  host.verdict = Verdict::inconclusive;
  host.threshold = 0.1;
  std::vector<Row> rows{{.metric = "time"}, host, host, host};
  rows[2].interval->low = rows[3].interval->low = -0.02;
  rows[1].change = rows[2].change = 0.2;
  mark_quiet_rows(rows);
  EXPECT_FALSE(rows[1].quiet);
  EXPECT_TRUE(rows[2].quiet);
  EXPECT_FALSE(rows[3].quiet);
}

TEST(CallCosts, ASideThatLacksThemIsNoChange) {
  auto older = run_costing(5, 20);
  older.results.resize(1);
  EXPECT_EQ(headline(compare(older, run_costing(5, 20))), "No change: 1 unchanged");
}

TEST(CallCosts, OnlyAFlushedOrUngatedTimeFromBeforeTheRevisionIsNoBaseline) {
  auto old = made_up::alone({made_up::launched("f", {1, 1, 1})});
  auto now = made_up::alone({made_up::launched("f", {1.2, 1.2, 1.2})});
  now.results[0].method.timing = 1;
  old.results[0].gated = now.results[0].gated = false;
  EXPECT_EQ(compare(old, now).exit(), Exit::some_failed);
  old.results[0].gated = now.results[0].gated = true;
  EXPECT_EQ(compare(old, now).exit(), Exit::regression);
  old.results[0].cache = now.results[0].cache = Cache::flush;
  EXPECT_EQ(compare(old, now).exit(), Exit::some_failed);
}

TEST(CallCosts, ACaseThatBreaksIsOneFailure) {
  const auto broken = made_up::in_turns({made_up::stopped("f", Status::failed, "no")});
  EXPECT_EQ(headline(compare(run_costing(5, 20), broken)), "Failure: 1 failed");
}

}  // namespace
}  // namespace warpwatch::compare
