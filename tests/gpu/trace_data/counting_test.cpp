#include "gpu/trace_data/counting.hpp"

#include <gmock/gmock.h>

namespace warpwatch::trace_data {
namespace {

TEST(CountingPlan, ReadsAllAtFirstAndWhatDependsOnCachesAgainWithoutAReplay) {
  using Lists = std::vector<std::vector<std::string>>;
  const std::string peak = "lts__b.sum.peak_sustained_elapsed.per_second";
  const std::vector<std::string> all{"smsp__inst_executed.sum", "lts__a.sum", "lts__b.sum", peak,
                                     "dram__bytes.sum"};
  CountingPlan plan({all, {{"k()", {8}, {32}}}});
  EXPECT_TRUE(plan.counters_for({"_Z1kv", {9}, {32}}).empty());
  Lists read(7);
  for (auto& names : read) names = plan.counters_for({"_Z1kv", {8}, {32}});
  EXPECT_EQ(read,
            (Lists{all, {}, {}, {}, {"lts__a.sum", "dram__bytes.sum"}, {"lts__b.sum", peak}, {}}));
}

TEST(CountingPlan, LeavesKernelsAloneThatWouldWaitForever) {
  CountingPlan plan({{"a"}, {{"ncclDevKernel", {1}, {32}}, {"k", {1}, {32}}}});
  EXPECT_TRUE(plan.counters_for({"ncclDevKernel", {1}, {32}}).empty());
  plan.counters_for({"_ZN7nvbench12block_streamEv", {1}, {1}});
  EXPECT_TRUE(plan.counters_for({"k", {1}, {32}}).empty());
}

}  // namespace
}  // namespace warpwatch::trace_data
