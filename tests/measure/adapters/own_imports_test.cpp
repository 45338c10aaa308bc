#include "measure/adapters/own_imports.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "core/model/strings.hpp"

namespace warpwatch::adapters {
namespace {

os::Descendant started(const char* line, const char* path, const char* parent) {
  os::Descendant process{
      split(line, ' '), {"A=/site", std::string("PYTHONPATH=") + path}, split(parent, ' ')};
  for (const auto* name : {"CHECKOUT", "WORKSHOP", "TREE", "PROJECT", "PACKAGES"}) {
    process.environment.push_back(fmt::format("WARPWATCH_{}=/x", name));
  }
  return process;
}

std::string how(const char* line, const char* path = "src:/site",
                const char* parent = "sh run.sh") {
  return how_shut_out(started(line, path, parent), "/site");
}

TEST(OwnImports, WhatKeepsThePathFromPythonIsNamed) {
  EXPECT_EQ(how("python3 -I bench.py"), "with -I");
  EXPECT_EQ(how(".venv/bin/python -u -W error -BE -m pytest"), "with -BE");
  EXPECT_EQ(how("python3.12 -Smbench"), "with -Smbench");
  EXPECT_EQ(how("python bench.py", "/opt/lib"), "without the PYTHONPATH that warpwatch set");
}

TEST(OwnImports, ProcessesThatSeeThePathOrAreNoPythonAreLeftAlone) {
  for (const char* line : {"python3 bench.py -I include", "./bench -E", "python -m tool -I",
                           "python -mIdle", "python -X -I x.py", "nvcc -I python", "python -W"}) {
    EXPECT_EQ(how(line), "") << line;
  }
  EXPECT_EQ(how("sudo nvidia-smi", ""), "");
}

TEST(OwnImports, OnlyTheErrandsOfKnownToolsMayBeIsolated) {
  EXPECT_EQ(how("python3 -Es /usr/bin/lsb_release"), "");
  auto uv = started("python -I -B -c", "/site", "uv run python");
  uv.argv.emplace_back("import sys; from python.get_interpreter_info import main; main()");
  EXPECT_EQ(how_shut_out(uv, "/site"), "");
  EXPECT_EQ(how("python -I -W ignore -c probe", "/site", "python bin/poetry run bench"), "");
  EXPECT_NE(how("python -I -W ignore -c probe", "", "python bin/poetry run bench"), "");
  for (const char* line :
       {"python -I -B -c bench", "python -I -W ignore -", "python -I /usr/bin/pytest"}) {
    EXPECT_EQ(how(line), "with -I") << line;
    EXPECT_EQ(how(line, "/site", "uv run python"), "with -I") << line;
  }
}

TEST(OwnImports, ACommandsProcessesAreFoundAmongStrangersAndAnEndedOneIsForgotten) {
  auto strangers = os::all_processes();
  constexpr pid_t kEnded = std::numeric_limits<pid_t>::max();
  strangers.insert(kEnded);
  const os::Process process({{"sleep", "30"}, {{"MARK", "1"}}});
  std::vector<os::Descendant> seen;
  for (const double end = os::now() + 10;
       (seen.empty() || seen[0].environment.empty()) && os::now() < end;) {
    seen = process.descendants().running(strangers);
  }
  ASSERT_EQ(seen.size(), 1);
  EXPECT_EQ(seen[0].argv, (std::vector<std::string>{"sleep", "30"}));
  EXPECT_EQ(std::ranges::count(seen[0].environment, "MARK=1"), 1);
  EXPECT_FALSE(seen[0].parent_argv.empty());
  EXPECT_FALSE(strangers.contains(kEnded));
  EXPECT_TRUE(strangers.contains(getpid()));
}

}  // namespace
}  // namespace warpwatch::adapters
