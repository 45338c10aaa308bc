#include "gpu/device/cuda/launch_watch.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace warpwatch::gpu {
namespace {

constexpr std::size_t kMaxWords = 4096;
constexpr std::size_t kMaxArguments = 1 << 16;

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

void scan(const void* data, std::size_t bytes, Launches& into) {
  for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, sizeof word);
    if (word >> 32 == 0 || into.words.size() >= kMaxWords) continue;
    const bool is_new = into.words.insert(word).second;
    if (bytes <= kLargestPlainArgument) {
      into.in_tables.erase(word);
    } else if (is_new) {
      into.in_tables.insert(word);
    }
  }
}

void add_argument(const void* data, std::size_t bytes, Launches& into) {
  scan(data, bytes, into);
  if (into.arguments.size() < kMaxArguments) {
    into.arguments.emplace_back(static_cast<const char*>(data), bytes);
  }
}

void add_stream(CUstream stream, bool per_thread, Launches& into) {
  if (stream == nullptr && per_thread) stream = CU_STREAM_PER_THREAD;
  if (into.streams.size() < kMaxArguments) {
    into.streams.push_back(stream == CU_STREAM_LEGACY ? nullptr : stream);
  }
}

}  // namespace

void LaunchWatch::read_launch(CUfunction function, void** arguments, void** extra, Launches& into) {
  function = function_of(function);
  if (function == nullptr) return;
  int local = 0;
  CU_TRY(cuFuncGetAttribute, &local, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
  if (const char* name = nullptr; CU_TRY(cuFuncGetName, &name, function) == CUDA_SUCCESS) {
    local_bytes_[name] = local;
  }

  std::size_t offset = 0;
  std::size_t bytes = 0;
  for (std::size_t i = 0; arguments != nullptr &&
                          CU_TRY(cuFuncGetParamInfo, function, i, &offset, &bytes) == CUDA_SUCCESS;
       ++i) {
    add_argument(arguments[i], bytes, into);
  }
  const void* packed = nullptr;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = extra[1];
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) bytes = *static_cast<std::size_t*>(extra[1]);
  }
  if (packed != nullptr) add_argument(packed, bytes, into);
}

void LaunchWatch::read_graph(CUgraph graph, Launches& into) {
  const auto shape = [&](CUgraph own) {
    std::array<std::size_t, 2> roots_and_edges{};
    CU_TRY(cuGraphGetRootNodes, own, nullptr, roots_and_edges.data());
    CU_TRY(cuGraphGetEdges_v2, own, nullptr, nullptr, nullptr, &roots_and_edges[1]);
    add_argument(&roots_and_edges, sizeof roots_and_edges, into);
  };
  const auto kernel = [&](CUgraphNode /*node*/, CUfunction function,
                          const CUDA_KERNEL_NODE_PARAMS& k) {
    read_launch(function, k.kernelParams, k.extra, into);
  };
  const auto other = [&](CUgraphNode node, CUgraphNodeType type) {
    if (CUDA_MEMCPY3D copy{}; type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      CU_TRY(cuGraphMemcpyNodeGetParams, node, &copy);
      const std::array<std::uint64_t, 5> words{copy.srcDevice, copy.dstDevice, copy.WidthInBytes,
                                               copy.Height, copy.Depth};
      add_argument(&words, sizeof words, into);
    } else if (CUDA_MEMSET_NODE_PARAMS fill{}; type == CU_GRAPH_NODE_TYPE_MEMSET) {
      CU_TRY(cuGraphMemsetNodeGetParams, node, &fill);
      const std::array<std::uint64_t, 3> words{fill.dst, fill.width * fill.elementSize,
                                               fill.height};
      add_argument(&words, sizeof words, into);
    }
  };
  visit_graph(graph, {shape, kernel, other});
}

void LaunchWatch::on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const void* const parameters = call.functionParams;
  const bool per_thread = std::string_view(call.functionName).ends_with("_ptsz");
  if (std::ranges::count(kInstantiations, id) > 0) {
    const auto& made = *static_cast<const cuGraphInstantiateWithFlags_params*>(parameters);
    read_graph(made.hGraph, graphs_[*made.phGraphExec] = {});
    return;
  }
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz: {
      const auto& launch = *static_cast<const cuLaunchKernel_params*>(parameters);
      read_launch(launch.f, launch.kernelParams, launch.extra, seen_);
      add_stream(launch.hStream, per_thread, seen_);
      return;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz: {
      const auto& launch = *static_cast<const cuLaunchKernelEx_params*>(parameters);
      read_launch(launch.f, launch.kernelParams, launch.extra, seen_);
      add_stream(launch.config->hStream, per_thread, seen_);
      for (const auto& attribute : std::span(launch.config->attrs, launch.config->numAttrs)) {
        // The rest of the union may be unset.
        const std::array<unsigned, 2> start{attribute.id, attribute.value.clusterDim.x};
        add_argument(&start, sizeof start, seen_);
      }
      return;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz: {
      const auto& launch = *static_cast<const cuLaunchCooperativeKernel_params*>(parameters);
      read_launch(launch.f, launch.kernelParams, nullptr, seen_);
      add_stream(launch.hStream, per_thread, seen_);
      return;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz: {
      const auto& launch = *static_cast<const cuGraphLaunch_params*>(parameters);
      const auto& graph = graphs_[launch.hGraph];
      seen_.has_graph = true;
      for (const auto& bytes : graph.arguments) add_argument(bytes.data(), bytes.size(), seen_);
      add_stream(launch.hStream, per_thread, seen_);
      return;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync_ptsz:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync_ptsz: {
      // These too begin with the same parameters, as do the frees.
      const auto& made = *static_cast<const cuMemAlloc_v2_params*>(parameters);
      seen_.allocations.push_back({*made.dptr, made.bytesize});
      return;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2: {
      const auto& made = *static_cast<const cuMemAllocPitch_v2_params*>(parameters);
      seen_.allocations.push_back({*made.dptr, *made.pPitch * made.Height});
      return;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync_ptsz:
      seen_.allocations.push_back({static_cast<const cuMemFree_v2_params*>(parameters)->dptr, 0});
      return;
    default:
      return;
  }
}

void LaunchWatch::on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName != nullptr ? call.functionName : "";
  if (call.callbackSite != CUPTI_API_EXIT || has_any(name, {"Node"})) return;
  // The runtime's error numbers are the driver's, wherever both have one.
  const auto* result = static_cast<const CUresult*>(call.functionReturnValue);
  // A failed allocation is no failure yet, since allocators empty their caches and try again.
  if (has_any(name, {"cuMemAlloc", "cuMemFree"}) && result != nullptr && *result == CUDA_SUCCESS) {
    on_driver_call(id, call);
  }
  if (has_any(name, {"cuStreamWait", "cuEventRecord"}) && seen_.arguments.size() < kMaxArguments) {
    seen_.arguments.emplace_back(name);
  }
  if (!has_any(name, {"Launch", "Memcpy", "Memset", "Instantiate"})) return;
  if (result != nullptr && *result != CUDA_SUCCESS) {
    if (seen_.failure.empty()) seen_.failure = fmt::format("{}, in {}", describe(*result), name);
    return;
  }
  seen_.has_copies |= has_any(name, {"Memcpy", "Memset"});
  // The plain copies and fills, of the runtime and the driver alike, begin with their addresses.
  if (!has_any(name, {"Launch", "2D", "3D", "Batch", "Peer", "Graph"})) {
    scan(call.functionParams, sizeof(void*) * (has_any(name, {"Memcpy"}) ? 2 : 1), seen_);
    // The driver's have a size as their third.
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      add_argument(static_cast<const std::size_t*>(call.functionParams) + 2, sizeof(std::size_t),
                   seen_);
    }
  }
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) on_driver_call(id, call);
}

std::optional<int> LaunchWatch::local_bytes(const std::string& name) const {
  const auto found = local_bytes_.find(name);
  return found == local_bytes_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpwatch::gpu
