// A CUDA program that knows nothing of warpwatch. Its arguments are steps, done in order:
//   spin=US,N  N kernels that take US microseconds    range=NAME ... pop  an NVTX range
//   empty=N    N empty kernels; prints ns a launch    copy=BYTES          to the device and back
//   work=N     N kernels of about 1 ms; prints ms     stencil=N           the same, of short warps
//   calls=N    the same as work, in a function that is not inlined
//   graphs=G,N makes G graphs of twenty 5 µs kernels, launches each N times and destroys them;
//              prints µs a launch, by events
//   cached=N   N kernels that read and write the same megabyte
//   module=MS  loads a module, runs its kernel for that long, and unloads it; module=MS,1 in a
//   graph sync  sleep=MS  say=TEXT  fork  reset  abort  kill  exit=STATUS  memory (prints its peak
//   in kB)
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "spin_module.cuh"

__global__ void spin(unsigned long long nanoseconds) {
  const auto now = [] {
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const auto start = now(); now() - start < nanoseconds;) {
  }
}

__global__ void empty() {}

__global__ void work(float* data, int size) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    float x = data[i];
    for (int k = 0; k < 64; ++k) x = x * 0.999f + 0.001f;
    data[i] = x;
  }
}

__device__ __noinline__ float callee(float x) {
  for (int k = 0; k < 64; ++k) x = x * 0.999f + 0.001f;
  return x;
}

__global__ void caller(float* data, int size) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    data[i] = callee(data[i]);
  }
}

__global__ void stencil(float* data, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size / 2 - 2) data[size / 2 + i] = (data[i] + data[i + 1] + data[i + 2]) / 3;
}

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error %d: %s\n", status, cudaGetErrorString(status));
  std::exit(9);
}

/// The seconds that `count` calls take, with their work on the GPU.
double seconds_for(long count, const std::function<void()>& launch) {
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < count; ++i) launch();
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run_large(void (*kernel)(float*, int), int blocks, long count) {
  constexpr int size = 1 << 29;
  float* data = nullptr;
  check(cudaMalloc(&data, sizeof(float) * size));
  check(cudaMemset(data, 1, sizeof(float) * size));
  const auto launch = [&] { kernel<<<blocks, 256>>>(data, size); };
  seconds_for(1, launch);
  std::printf("%f\n", 1e3 * seconds_for(count, launch) / count);
  check(cudaFree(data));
}

void run_cached(long count) {
  constexpr int size = 1 << 18;
  float* data = nullptr;
  check(cudaMalloc(&data, sizeof(float) * size));
  seconds_for(count, [&] { work<<<size / 256, 256>>>(data, size); });
  check(cudaFree(data));
}

void run_graphs(long graphs, long launches) {
  cudaStream_t stream;
  check(cudaStreamCreate(&stream));
  std::vector<cudaGraphExec_t> all(graphs);
  for (auto& executable : all) {
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 20; ++i) spin<<<1, 32, 0, stream>>>(5000);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphDestroy(graph));
  }
  cudaEvent_t events[2];
  for (auto& event : events) check(cudaEventCreate(&event));
  check(cudaEventRecord(events[0], stream));
  for (long i = 0; i < graphs * launches; ++i) check(cudaGraphLaunch(all[i % graphs], stream));
  check(cudaEventRecord(events[1], stream));
  check(cudaStreamSynchronize(stream));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  std::printf("%f\n", 1e3 * milliseconds / graphs / launches);
  for (auto executable : all) check(cudaGraphExecDestroy(executable));
}

void run_module(long milliseconds, bool in_graph) {
  const SpinModule module(1000 * milliseconds, in_graph);
  module.launch(nullptr);
  module.unload();
}

void copy(long bytes) {
  std::vector<char> host(bytes);
  void* device = nullptr;
  check(cudaMalloc(&device, bytes));
  check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost));
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::string text;
  long a = 0;
  long b = 0;
  const std::map<std::string, std::function<void()>> steps{
      {"spin",
       [&] {
         for (long i = 0; i < b; ++i) spin<<<1, 32>>>(1000 * a);
       }},
      {"empty", [&] { std::printf("%f\n", 1e9 * seconds_for(a, [] { empty<<<1, 1>>>(); }) / a); }},
      {"work", [&] { run_large(work, 4096, a); }},
      {"calls", [&] { run_large(caller, 4096, a); }},
      {"stencil", [&] { run_large(stencil, 1 << 20, a); }},
      {"cached", [&] { run_cached(a); }},
      {"graphs", [&] { run_graphs(a, b); }},
      {"module", [&] { run_module(a, b == 1); }},
      {"copy", [&] { copy(a); }},
      {"range", [&] { nvtxRangePushA(text.c_str()); }},
      {"pop", [] { nvtxRangePop(); }},
      {"sync", [] { check(cudaDeviceSynchronize()); }},
      {"sleep", [&] { usleep(1000 * a); }},
      {"say", [&] { std::puts(text.c_str()); }},
      {"fork", [] { fork() == 0 ? std::exit(0) : void(wait(nullptr)); }},
      {"reset", [] { check(cudaDeviceReset()); }},
      {"abort", [] { std::abort(); }},
      {"kill", [] { std::raise(SIGKILL); }},
      {"exit", [&] { std::exit(a); }},
      {"memory", [] {
         rusage usage{};
         getrusage(RUSAGE_SELF, &usage);
         std::printf("%ld\n", usage.ru_maxrss);
       }}};
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    text = step.substr(step.find('=') + 1);
    std::sscanf(text.c_str(), "%ld,%ld", &a, &b);
    steps.at(step.substr(0, step.find('=')))();
  }
}
