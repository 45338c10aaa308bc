#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>

// The programs are not linked with the driver, which a machine that only builds them lacks.
#define DRIVER(function, ...)                                                                     \
  if (reinterpret_cast<decltype(&function)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #function))( \
          __VA_ARGS__) != CUDA_SUCCESS)                                                           \
  throw std::runtime_error(#function " failed")

/// A module with one kernel, spin_N_us. All have the same size, so each fits where the last one
/// lay.
class SpinModule {
 public:
  SpinModule(long microseconds, bool in_graph) {
    const auto name = "spin_" + std::to_string(microseconds) + "_us";
    const auto ptx = ".version 7.0\n.target sm_70\n.address_size 64\n.entry " + name + R"(() {
        .reg .u64 now, end;
        .reg .pred early;
        mov.u64 now, %globaltimer;
        add.u64 end, now, )" +
                     std::to_string(microseconds * 1000) + R"(;
      again:
        mov.u64 now, %globaltimer;
        setp.lt.u64 early, now, end;
        @early bra again;
        ret;
      })";
    cudaFree(nullptr);  // Makes the context.
    DRIVER(cuModuleLoadData, &module_, ptx.c_str());
    DRIVER(cuModuleGetFunction, &kernel_, module_, name.c_str());
    if (!in_graph) return;
    cudaGraph_t captured = nullptr;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    launch(cudaStreamPerThread);
    cudaStreamEndCapture(cudaStreamPerThread, &captured);
    if (cudaGraphInstantiate(&graph_, captured) != cudaSuccess)
      throw std::runtime_error("no graph");
    cudaGraphDestroy(captured);
  }

  void launch(cudaStream_t stream) const {
    if (graph_ != nullptr) {
      cudaGraphLaunch(graph_, stream);
    } else {
      DRIVER(cuLaunchKernel, kernel_, 1, 1, 1, 32, 1, 1, 0, stream, nullptr, nullptr);
    }
  }

  void unload() const {
    cudaDeviceSynchronize();
    if (graph_ != nullptr) cudaGraphExecDestroy(graph_);
    DRIVER(cuModuleUnload, module_);
  }

 private:
  CUmodule module_ = nullptr;
  CUfunction kernel_ = nullptr;
  cudaGraphExec_t graph_ = nullptr;
};

#undef DRIVER
