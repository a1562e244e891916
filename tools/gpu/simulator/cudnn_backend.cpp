// cuDNN's graph API. Every graph gets one engine; `gpu.replay` asks the real library whether it
// would.
#include <cstdlib>
#include <fstream>

#include "graph.h"

namespace sim::dnn {
namespace {

constexpr int64_t kWorkspaceBytes = 256;

using Descriptors = Registry<Described, kBad>;

int64_t id_of(const void* descriptor) { return reinterpret_cast<int64_t>(descriptor); }

// One line: the verb, the descriptor, and the other arguments.
void record(const char* verb, const void* descriptor, std::vector<int64_t> head = {},
            const std::vector<int64_t>& values = {}) {
  const char* path = std::getenv("GPU_SIMULATOR_GRAPHS");
  if (!path) return;
  head.insert(head.end(), values.begin(), values.end());
  std::ofstream file(path, std::ios::app);
  file << verb << ' ' << id_of(descriptor);
  for (const int64_t number : head) file << ' ' << number;
  file << '\n';
}

std::vector<int64_t> widened(cudnnBackendAttributeType_t type, int64_t count, const void* values) {
  require(values && count > 0, kBad, "an attribute has no values");
  const auto as = [&]<class T>(const T* first) {
    return std::vector<int64_t>(first, first + count);
  };
  switch (type) {
    case CUDNN_TYPE_BOOLEAN:
      return as(static_cast<const bool*>(values));
    case CUDNN_TYPE_INT64:
    case CUDNN_TYPE_VOID_PTR:
    case CUDNN_TYPE_HANDLE:
    case CUDNN_TYPE_BACKEND_DESCRIPTOR:
      return as(static_cast<const int64_t*>(values));
    default:
      return as(static_cast<const int*>(values));
  }
}

const Described& finalized(const void* descriptor) {
  const Described& found = Descriptors::get(descriptor);
  require(found.is_final, kBad, "a descriptor is used before it is finalized");
  return found;
}

}  // namespace
}  // namespace sim::dnn

using namespace sim;
using namespace sim::dnn;

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t kind,
                                           cudnnBackendDescriptor_t* descriptor) {
  return call(__func__, [&] {
    Descriptors::create(descriptor, {kind});
    record("create", *descriptor, {kind});
  });
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  return call(__func__, [&] { Descriptors::destroy(descriptor); });
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t count,
                                       const void* values) {
  return call(__func__, [&] {
    Described& target = Descriptors::get(descriptor);
    require(!target.is_final, kBad, "a descriptor is changed after it was finalized");
    const std::vector<int64_t>& numbers = target.numbers[name] = widened(type, count, values);
    record("set", descriptor, {name, type}, numbers);
    for (size_t i = 0; type == CUDNN_TYPE_BACKEND_DESCRIPTOR && i < numbers.size(); ++i) {
      const Described& part = finalized(reinterpret_cast<const void*>(numbers[i]));
      target.parts[name].push_back(std::make_shared<Described>(part));
    }
  });
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  return call(__func__, [&] {
    Descriptors::get(descriptor).is_final = true;
    record("finalize", descriptor);
  });
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t const descriptor,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t room,
                                       int64_t* count, void* values) {
  return call(__func__, [&] {
    const Described& source = finalized(descriptor);
    require(room > 0 && count && values, kBad, "there is no room for a result");
    *count = 1;
    if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
      *static_cast<int64_t*>(values) = kWorkspaceBytes;
    } else {
      require(name == CUDNN_ATTR_ENGINEHEUR_RESULTS, kUnsupported,
              "this attribute is not simulated");
      Described& engine = Descriptors::get(*static_cast<void**>(values));
      engine.parts = source.parts;
      engine.is_final = true;
      *count = !refusing();
    }
    record("get", descriptor, {name, type}, widened(type, room, values));
  });
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t pack) {
  return call(__func__, [&, function = __func__] {
    const auto [context, stream] = Handles::get(handle);
    require(context == &current_context(), kBad, "the handle was created on another device");
    const Described& graph = finalized(plan)
                                 .part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG)
                                 .part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
    const auto* workspace =
        reinterpret_cast<const void*>(finalized(pack).number(CUDNN_ATTR_VARIANT_PACK_WORKSPACE));
    context->stream(stream).enqueue(function, [graph, workspace, device = context->device,
                                               bindings = bind(graph, finalized(pack))] {
      use_workspace(device, workspace, kWorkspaceBytes);
      evaluate(graph, bindings, device);
    });
  });
}
