#include "gpu/trace_data/counting.hpp"

#include <gmock/gmock.h>

namespace warpwatch::trace_data {
namespace {

TEST(CountingPlan, ReadsWhatDependsOnCachesApartAndWithoutAReplay) {
  using Lists = std::vector<std::vector<std::string>>;
  const std::string peak = "lts__b.sum.peak_sustained_elapsed.per_second";
  const std::vector<std::string> all{"smsp__inst_executed.sum", "lts__a.sum", "lts__b.sum", peak,
                                     "dram__bytes.sum"};
  CountingPlan plan({all, {{"k()", {8}, {32}}}});
  EXPECT_TRUE(plan.counters_for({"_Z1kv", {9}, {32}}).empty());
  Lists read(7);
  for (auto& names : read) names = plan.counters_for({"_Z1kv", {8}, {32}});
  EXPECT_EQ(
      read,
      (Lists{{all[0]}, {}, {}, {}, {"lts__a.sum", "dram__bytes.sum"}, {"lts__b.sum", peak}, {}}));
}

TEST(CountingPlan, AKernelWithFewLaunchesGetsTheRestFromItsFirstInFurtherRuns) {
  const KernelLaunch once{"once", {1}, {32}};
  const KernelLaunch often{"often", {1}, {32}};
  const CountingRequest request{{"a", "lts__a", "dram__a", "lts__b"}, {once, often}};
  CountedLaunches counted;
  const auto run = [&](const CountingRequest& asked) {
    CountingPlan plan(asked);
    for (const auto& launch : {once, often, often, often, often, often, often}) {
      const auto names = plan.counters_for(launch);
      EXPECT_TRUE(std::ranges::count(names, "a") == 0 || names.size() == 1);
      for (const auto& name : names) counted[launch][name] += 1;
    }
  };
  EXPECT_EQ(CountingPlan(request).most_in_a_reading({"a"}), 2);
  EXPECT_EQ(CountingPlan(request).most_in_a_reading({"lts__b"}), 1);
  run(request);
  const auto rest = request.unanswered(counted);
  EXPECT_EQ(rest.size(), 2);
  std::ranges::for_each(rest, run);
  const Counters each_once{{"a", 1}, {"lts__a", 1}, {"dram__a", 1}, {"lts__b", 1}};
  EXPECT_EQ(counted, (CountedLaunches{{once, each_once}, {often, each_once}}));
}

TEST(CountingPlan, LeavesKernelsAloneThatWouldWaitForever) {
  CountingPlan plan({{"a"}, {{"ncclDevKernel", {1}, {32}}, {"k", {1}, {32}}}});
  EXPECT_TRUE(plan.counters_for({"ncclDevKernel", {1}, {32}}).empty());
  plan.counters_for({"_ZN7nvbench12block_streamEv", {1}, {1}});
  EXPECT_TRUE(plan.counters_for({"k", {1}, {32}}).empty());
}

}  // namespace
}  // namespace warpwatch::trace_data
