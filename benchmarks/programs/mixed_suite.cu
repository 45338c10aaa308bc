// 24 cases of 1 µs to 1 ms. Eight have several kernels: CUB's calls, and a graph.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "cases.cuh"

/// `run` is a CUB call, whose first two arguments are its scratch space and the size of that.
template <class Run>
void with_cub(warpwatch::State& state, Run run) {
  const auto n = state.param<int>("n");
  auto in = state.input<float>(n);
  auto out = state.output<float>(n);
  std::size_t bytes = 0;
  run(nullptr, bytes, nullptr, nullptr, n, nullptr);
  auto scratch = state.output<char>(bytes);
  state.measure([&](warpwatch::Call call) {
    run(scratch[call], bytes, in[call], out[call], n, call.stream);
  });
}

void scan(warpwatch::State& state) {
  with_cub(state, [](void* scratch, std::size_t& bytes, const float* in, float* out, int n,
                     cudaStream_t stream) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, n, stream);
  });
}

void sort(warpwatch::State& state) {
  with_cub(state, [](void* scratch, std::size_t& bytes, const float* in, float* out, int n,
                     cudaStream_t stream) {
    cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, n, 0, 32, stream);
  });
}

void reduce(warpwatch::State& state) {
  with_cub(state,
           [](void* scratch, std::size_t& bytes, const float* in, float* out, int n,
              cudaStream_t stream) { cub::DeviceReduce::Sum(scratch, bytes, in, out, n, stream); });
}

/// Six steps of a stencil, as one graph.
void graph(warpwatch::State& state) {
  constexpr std::size_t n = 1 << 18;
  auto even = state.input<float>(n);
  auto odd = state.output<float>(n);
  std::vector<cudaGraphExec_t> graphs;
  state.prepare([&](warpwatch::Call call) {
    cudaStreamBeginCapture(call.stream, cudaStreamCaptureModeGlobal);
    for (int step = 0; step < 3; ++step) {
      stencil_kernel<<<blocks(n), 256, 0, call.stream>>>(even[call], odd[call], n);
      stencil_kernel<<<blocks(n), 256, 0, call.stream>>>(odd[call], even[call], n);
    }
    cudaGraph_t captured = nullptr;
    cudaStreamEndCapture(call.stream, &captured);
    cudaGraphInstantiate(&graphs.emplace_back(), captured, 0);
    cudaGraphDestroy(captured);
  });
  state.measure([&](warpwatch::Call call) { cudaGraphLaunch(graphs[call.copy], call.stream); });
  for (auto* one : graphs) cudaGraphExecDestroy(one);
}

WARPWATCH(copy).axis("kib", {4, 1 << 10, 32 << 10, 1 << 20});
WARPWATCH(sum).axis("kib", {64, 8 << 10, 128 << 10});
WARPWATCH(axpy).axis("kib", {16, 4 << 10, 64 << 10});
WARPWATCH(stencil).axis("kib", {256, 8 << 10, 256 << 10});
WARPWATCH(chain).axis("steps", {100, 10'000, 400'000});
WARPWATCH(scan).axis("n", {1 << 12, 1 << 18, 1 << 24});
WARPWATCH(sort).axis("n", {1 << 16, 1 << 22});
WARPWATCH(reduce).axis("n", {1 << 16, 1 << 24});
WARPWATCH(graph);
