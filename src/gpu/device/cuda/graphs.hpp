#pragma once

#include <functional>

#include "gpu/device/cuda/libraries.hpp"

// Reading graphs and functions from within CUPTI's callbacks. Nothing here throws.
namespace warpwatch::gpu {

/// The driver's calls that make an executable graph. All begin with the same two parameters.
inline constexpr std::array kInstantiations{
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz};

struct GraphVisitor {
  std::function<void(CUgraph)> graph;  ///< Gets each graph before its nodes.
  std::function<void(CUgraphNode, CUfunction, const CUDA_KERNEL_NODE_PARAMS&)> kernel;
  std::function<void(CUgraphNode, CUgraphNodeType)> other;
};
/// Goes through a graph and its children.
void visit_graph(CUgraph graph, const GraphVisitor& visitor);

/// A launch takes a CUkernel in place of a CUfunction, which nothing else does. Null if it is
/// neither.
CUfunction function_of(CUfunction launched);

}  // namespace warpwatch::gpu
