// Many cases in one process, each with a graph for every copy of its buffers.
#include <numeric>
#include <vector>
#include <warpwatch/bench.hpp>

__global__ void step_kernel(const float* in, float* out) {
  const auto i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] / 2 + 1;
}

void steps(warpwatch::State& state) {
  const auto index = state.param<unsigned>("index");
  const unsigned blocks = 64 << index % 5;
  auto even = state.input<float>(blocks * 256);
  auto odd = state.output<float>(blocks * 256);
  const auto launch = [&](warpwatch::Call call) {
    for (unsigned step = 0; step <= index % 4; ++step) {
      step_kernel<<<blocks, 256, 0, call.stream>>>(even[call], odd[call]);
      step_kernel<<<blocks, 256, 0, call.stream>>>(odd[call], even[call]);
    }
  };
  if (index % 3 == 0) return state.measure(launch);

  std::vector<cudaGraphExec_t> graphs;
  state.prepare([&](warpwatch::Call call) {
    cudaStreamBeginCapture(call.stream, cudaStreamCaptureModeGlobal);
    launch(call);
    cudaGraph_t captured = nullptr;
    cudaStreamEndCapture(call.stream, &captured);
    cudaGraphInstantiate(&graphs.emplace_back(), captured, 0);
    cudaGraphDestroy(captured);
  });
  state.measure([&](warpwatch::Call call) { cudaGraphLaunch(graphs[call.copy], call.stream); });
  for (auto* graph : graphs) cudaGraphExecDestroy(graph);
}

std::vector<int> indices(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

WARPWATCH(steps).axis("index", indices(90));
