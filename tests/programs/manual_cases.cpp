// The cases that the manual's commands name. Each reports as many microseconds as MICROSECONDS
// says.
#include <unistd.h>

#include <cstdlib>
#include <warpwatch/bench.hpp>

namespace {

void report_time(warpwatch::State& state) {
  const char* given = std::getenv("MICROSECONDS");
  const double time = (given != nullptr ? std::stod(given) : 100) + getpid() % 7 * 1e-3;
  state.measure([=] { return std::chrono::duration<double, std::micro>(time); });
}

void rank_tiles(warpwatch::State& state) {
  state.check([](warpwatch::Call) { return true; });
  state.sweep(report_time);
}

}  // namespace

WARPWATCH(report_time).name("saxpy").host().axis("n", {1024});
WARPWATCH(report_time).name("softmax").host();
WARPWATCH(rank_tiles).name("gemm").host().catalog({"tile_128", "tile_48"}).baseline("tile_48");
