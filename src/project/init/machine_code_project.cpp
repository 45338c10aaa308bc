// A project that has no GPU to measure on needs no benchmarks: its own build is inspected.
#include <fmt/format.h>

#include <array>

#include "core/config/config.hpp"
#include "project/init/draft.hpp"

namespace warpwatch::init {
namespace {

constexpr const char* kBuildOnlySuite = R"([[suite]]
name = "machine-code"
static = true  # It is never measured.
# It must compile for real architectures, such as sm_90: "native" needs a GPU.
build = """
export NVCC_APPEND_FLAGS="$NVCC_APPEND_FLAGS -lineinfo"  # For the source lines of instructions.
{}
"""
# `compare --static` reads the programs and libraries in this folder.
programs = ["{}"]
)";

struct BuildSystem {
  const char* file;
  const char* commands;
  const char* folder;
};
constexpr auto kBuildSystems = std::to_array<BuildSystem>({
    {"CMakeLists.txt",
     "cmake -B build-warpwatch-static -DCMAKE_BUILD_TYPE=Release\n"
     "cmake --build build-warpwatch-static --parallel $(nproc)",
     "build-warpwatch-static"},
    {"setup.py",
     "export TORCH_CUDA_ARCH_LIST=\"${TORCH_CUDA_ARCH_LIST:-8.0;9.0}\"\n"
     "python3 setup.py build_ext --build-lib build-warpwatch-static",
     "build-warpwatch-static"},
    {"Makefile", "make -j $(nproc)", "."},
});

}  // namespace

std::optional<Draft> machine_code_project() {
  for (const auto& [file, commands, folder] : kBuildSystems) {
    if (!std::filesystem::is_regular_file(file)) continue;
    Draft draft{{{config::kFileName, fmt::format(kBuildOnlySuite, commands, folder)}},
                {"Give `build` the options that the project needs."}};
    if (folder != std::string_view(".")) draft.ignored.push_back(fmt::format("{}/", folder));
    return draft;
  }
  return std::nullopt;
}

}  // namespace warpwatch::init
