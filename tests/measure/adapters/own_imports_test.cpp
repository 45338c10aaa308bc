#include "measure/adapters/own_imports.hpp"

#include <gtest/gtest.h>

#include "core/model/strings.hpp"

namespace warpwatch::adapters {
namespace {

std::string how(const char* line, const char* path = "src:/site", double cpu_seconds = 0) {
  os::Descendant process{
      split(line, ' '), {"A=/site", std::string("PYTHONPATH=") + path}, cpu_seconds};
  for (const auto* name : {"CHECKOUT", "WORKSHOP", "TREE", "PROJECT", "PACKAGES"}) {
    process.environment.push_back(fmt::format("WARPWATCH_{}=/x", name));
  }
  return how_shut_out(process, "/site");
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

TEST(OwnImports, AToolMayIsolateAPythonForABriefErrand) {
  for (const char* line :
       {"python -I -B -c probe", "python -I -W ignore -", "python3 -Es /usr/bin/lsb_release"}) {
    EXPECT_EQ(how(line, "/site", 0.1), "") << line;
    EXPECT_NE(how(line, "/site", 0.5), "") << line;
    EXPECT_NE(how(line, "", 0.1), "") << line;
  }
}

}  // namespace
}  // namespace warpwatch::adapters
