#include "gpu/device/cuda/graphs.hpp"

#include <vector>

namespace warpwatch::gpu {

void visit_graph(CUgraph graph, const GraphVisitor& visitor) {
  std::size_t count = 0;
  CU_TRY(cuGraphGetNodes, graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || CU_TRY(cuGraphGetNodes, graph, nodes.data(), &count) != CUDA_SUCCESS) return;
  if (visitor.graph) visitor.graph(graph);
  for (auto* node : nodes) {
    auto type = CU_GRAPH_NODE_TYPE_EMPTY;
    CU_TRY(cuGraphNodeGetType, node, &type);
    if (CUDA_KERNEL_NODE_PARAMS k{}; type == CU_GRAPH_NODE_TYPE_KERNEL &&
                                     CU_TRY(cuGraphKernelNodeGetParams, node, &k) == CUDA_SUCCESS) {
      visitor.kernel(node, k.func != nullptr ? k.func : reinterpret_cast<CUfunction>(k.kern), k);
    } else if (CUgraph child{};
               type == CU_GRAPH_NODE_TYPE_GRAPH &&
               CU_TRY(cuGraphChildGraphNodeGetGraph, node, &child) == CUDA_SUCCESS) {
      visit_graph(child, visitor);
    } else if (visitor.other) {
      visitor.other(node, type);
    }
  }
}

CUfunction function_of(CUfunction launched) {
  int unused = 0;
  if (CU_TRY(cuFuncGetAttribute, &unused, CU_FUNC_ATTRIBUTE_NUM_REGS, launched) == CUDA_SUCCESS)
    return launched;
  CUfunction function = nullptr;
  CU_TRY(cuKernelGetFunction, &function, reinterpret_cast<CUkernel>(launched));
  return function;
}

}  // namespace warpwatch::gpu
