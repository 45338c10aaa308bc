// 2,000 cases of 1 to 150 µs. -DEDITED makes 20 of them 4% slower, five in each of four ways.
#include <cmath>
#include <vector>

#include "cases.cuh"

#ifdef EDITED
constexpr int kPercent = 104;
#else
constexpr int kPercent = 100;
#endif

__constant__ int constant_steps;

enum class Source { argument, code, input, constant };

/// Like fma_kernel, with its number of steps from that source.
template <Source source, int percent>
__global__ void steps_kernel(const float* values, float* results, const int* input, int argument) {
  const int steps = source == Source::input      ? *input
                    : source == Source::constant ? constant_steps
                                                 : argument * percent / 100;
  float x = values[thread_index()];
#pragma unroll 1
  for (int i = 0; i < steps; ++i) x = x * 0.999f + 0.5f;
  results[thread_index()] = x;
}

template <Source source>
void steps(warpwatch::State& state) {
  const int hundreds = state.param<int>("hundreds");
  const bool slowed = hundreds % 10 == 0 && hundreds > 50;
  const int count = hundreds * (slowed && source != Source::code ? kPercent : 100);
  const auto kernel =
      slowed && source == Source::code ? steps_kernel<source, kPercent> : steps_kernel<source, 100>;
  auto values = state.input<float>(kFmaThreads);
  auto results = state.output<float>(kFmaThreads);
  auto input = state.input(std::vector{source == Source::input ? count : 0});
  cudaMemcpyToSymbol(constant_steps, &count, sizeof count);
  state.measure([&](warpwatch::Call call) {
    kernel<<<blocks(kFmaThreads), 256, 0, call.stream>>>(
        values[call], results[call], input[call],
        source == Source::argument || source == Source::code ? count : 0);
  });
}

/// So many whole numbers from `first` to about `last`, spread evenly by their logarithms.
std::vector<long long> spread(int count, double first, double last) {
  std::vector<long long> all;
  for (int i = 0; i < count; ++i) {
    const auto next = std::llround(first * std::pow(last / first, i / (count - 1.)));
    all.push_back(all.empty() ? next : std::max(next, all.back() + 1));
  }
  return all;
}

WARPWATCH(steps<Source::argument>).name("argument").axis("hundreds", spread(100, 1, 100));
WARPWATCH(steps<Source::code>).name("code").axis("hundreds", spread(100, 1, 100));
WARPWATCH(steps<Source::input>).name("input").axis("hundreds", spread(100, 1, 100));
WARPWATCH(steps<Source::constant>).name("constant").axis("hundreds", spread(100, 1, 100));
WARPWATCH(copy).axis("kib", spread(400, 16, 128 << 10));
WARPWATCH(axpy).axis("kib", spread(400, 16, 128 << 10));
WARPWATCH(stencil).axis("kib", spread(400, 16, 64 << 10));
WARPWATCH(sum).axis("kib", spread(400, 64, 256 << 10));
