#include "project/ci/samples_file.hpp"

#include <gmock/gmock.h>

#include "core/model/error.hpp"
#include "core/os/files.hpp"

namespace warpwatch::ci {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Runs = std::vector<Run>;

constexpr std::size_t kMany = 260'000;

/// Two sides, each with two launches of that many samples and a few more.
Runs runs_with(std::size_t samples) {
  Runs runs(2);
  double next = 1;
  for (auto& run : runs) {
    run.results = {{.id = {"", "broken"}, .status = Status::failed}, {.id = {"", "copy"}}};
    for (const int pair : {0, 1}) {
      const std::vector<double> few{next / 3, next / 7};
      run.results[1].launches.push_back({pair, {few, std::vector(samples, next++)}});
    }
  }
  return runs;
}

struct SamplesFile : testing::Test {
  os::TempDir folder;
  std::filesystem::path file = folder.path() / "samples";
  std::uintmax_t room = 1 << 30;
};

TEST_F(SamplesFile, FewSamplesStayInTheirRuns) {
  auto runs = runs_with(10);
  move_samples_to(file, runs);
  EXPECT_EQ(runs, runs_with(10));
  EXPECT_FALSE(exists(file));
}

TEST_F(SamplesFile, ManyLeaveAndComeBackAsTheyWere) {
  auto runs = runs_with(kMany);
  move_samples_to(file, runs);
  EXPECT_EQ(runs[1].results[1].launches[1].samples(), std::vector{4.0});
  take_samples_from(file, runs, room);
  EXPECT_TRUE(runs == runs_with(kMany));
}

TEST_F(SamplesFile, RunsAreNotJudgedWithoutTheirOwnSamples) {
  auto sent = runs_with(kMany);
  move_samples_to(file, sent);
  const auto refuses = [&](Runs runs, std::uintmax_t bytes, const char* why) {
    EXPECT_THAT([&] { take_samples_from(file, runs, bytes); },
                ThrowsMessage<Error>(HasSubstr(why)));
  };
  refuses(sent, 1 << 20, "too many");
  refuses({sent[0]}, room, "does not hold");
  refuses({sent[0], sent[1], sent[1]}, room, "does not hold");
  resize_file(file, file_size(file) / 2);
  refuses(sent, room, "cut short");
  remove(file);
  refuses(sent, room, "is missing");
}

}  // namespace
}  // namespace warpwatch::ci
