#include "gpu/device/cuda/kernel_names.hpp"

#include <algorithm>

#include "gpu/device/cuda/graphs.hpp"

namespace warpwatch::gpu {
namespace {

/// A launch that is captured or dropped leaves no record, and a graph's end is not watched. So past
/// this number of either, the oldest go.
constexpr std::size_t kMostNamed = 500'000;

void add(std::map<std::uint64_t, const char*>& named, std::uint64_t id, const char* name) {
  if (named.size() == kMostNamed) named.erase(named.begin());
  named[id] = name;
}

std::uint64_t id_of(CUgraphNode node) {
  std::uint64_t id = 0;
  CUPTI_TRY(cuptiGetGraphNodeId, node, &id);
  return id;
}

}  // namespace

void KernelNames::listen(CUpti_SubscriberHandle subscriber, bool launches) const {
  if (!doubtful_) return;
  for (const auto id : kLaunchCalls) {
    CUPTI_TRY(cuptiEnableCallback, launches, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const auto id : kInstantiations) {
    CUPTI_TRY(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  CUPTI_TRY(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
            CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED);
}

void KernelNames::on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) doubtful_ = true;
    if (id != CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) return;
    const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
    return name_clone(*static_cast<const CUpti_GraphData*>(resource.resourceDescriptor));
  }
  if (!doubtful_ || domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite != CUPTI_API_ENTER) return;
  if (std::ranges::count(kInstantiations, id) > 0) {
    name_nodes(static_cast<const cuGraphInstantiateWithFlags_params*>(call.functionParams)->hGraph);
  } else if (std::ranges::count(kLaunchCalls, id) > 0 && call.symbolName != nullptr) {
    const std::scoped_lock lock(mutex_);
    add(launches_, call.correlationId, lasting(call.symbolName));
  }
}

void KernelNames::name_nodes(CUgraph graph) {
  const auto kernel = [&](CUgraphNode node, CUfunction function, const auto& /*parameters*/) {
    const char* name = nullptr;
    if (CU_TRY(cuFuncGetName, &name, function_of(function)) != CUDA_SUCCESS) return;
    const auto id = id_of(node);
    if (id == 0) return;  // That of a kernel in no graph.
    const std::scoped_lock lock(mutex_);
    add(nodes_, id, lasting(name));
  };
  visit_graph(graph, {.kernel = kernel});
}

/// An executable graph has clones of the nodes, and a record bears the clone's id.
void KernelNames::name_clone(const CUpti_GraphData& nodes) {
  const auto original = id_of(nodes.originalNode);
  const auto clone = id_of(nodes.node);
  const std::scoped_lock lock(mutex_);
  if (const auto known = nodes_.find(original); known != nodes_.end())
    add(nodes_, clone, known->second);
}

const char* KernelNames::lasting(std::string_view name) {
  auto known = names_.find(name);
  if (known == names_.end()) known = names_.emplace(name).first;
  return known->c_str();
}

const char* KernelNames::of(const CUpti_ActivityKernel9& record) {
  if (doubtful_) {
    const std::scoped_lock lock(mutex_);
    if (const auto launch = launches_.extract(record.correlationId)) return launch.mapped();
    if (const auto node = nodes_.find(record.graphNodeId); node != nodes_.end())
      return node->second;
  }
  return record.name != nullptr ? record.name : "(unnamed)";
}

}  // namespace warpwatch::gpu
