#include "backend/cuda/dnn_graph.h"

#include "backend/cuda/memory.h"

namespace pd::cuda {
namespace {

// Operands are numbered from 1, and passing values from here.
constexpr int64_t kFirstPassing = 1000;

Descriptor create(int kind) {
  Handle handle;
  dnn().cudnnBackendCreateDescriptor(kind, &handle);
  return {handle, [](Handle held) { dnn().cudnnBackendDestroyDescriptor.attempt(held); }};
}

Dims last_two_swapped(const Dims& values) { return {values[0], values[1], values[3], values[2]}; }

}  // namespace

int dnn_type(DType dtype) {
  if (size_of(dtype) == 2) return dtype == DType::Float16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16;
  return dtype == DType::Float32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
}

void prepare_dnn(Handle& handle, Device device) {
  const Stream stream = Stream::current(device);
  if (!handle) dnn().cudnnCreate(&handle);
  dnn().cudnnSetStream(handle, stream.handle);
}

bool DnnPlan::run(Handle handle, TensorSpan operands) const {
  std::vector<int64_t> ids;
  std::vector<void*> addresses;
  for (const Tensor& x : operands) {
    if (x) addresses.push_back(x.bytes()), ids.push_back(std::ssize(addresses));
  }
  const Tensor space = scratch(std::max<int64_t>(workspace, 1), operands[0].device());
  void* const spare = space.bytes();

  const Dnn& api = dnn();
  const Descriptor pack = create(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  const auto set = [&](auto... attribute) {
    api.cudnnBackendSetAttribute(pack.get(), attribute...);
  };
  set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids.size(), ids.data());
  set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, ids.size(), addresses.data());
  set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &spare);
  api.cudnnBackendFinalize(pack.get());
  const int status = api.cudnnBackendExecute.attempt(handle, parts.back().get(), pack.get());
  if (status != 0 && !is_declined(status)) api.cudnnBackendExecute.refuse(status);
  return status == 0;
}

// It points at its values, so it must not outlive the expression that makes it.
struct DnnGraph::Attribute {
  Attribute(int name, int type, const int& choice) : name(name), type(type), values(&choice) {}
  Attribute(int name, const int64_t& number) : name(name), values(&number) {}
  Attribute(int name, const Dims& numbers)
      : name(name), count(numbers.size()), values(numbers.begin()) {}
  Attribute(int name, const bool& flag) : name(name), type(CUDNN_TYPE_BOOLEAN), values(&flag) {}
  Attribute(int name, const Handle& first, int64_t count = 1,
            int type = CUDNN_TYPE_BACKEND_DESCRIPTOR)
      : name(name), type(type), count(count), values(&first) {}

  int name, type = CUDNN_TYPE_INT64;
  int64_t count = 1;
  const void* values;
};

Handle DnnGraph::describe(int kind, const std::vector<Attribute>& attributes) {
  const Descriptor descriptor = create(kind);
  for (const auto& [name, type, count, values] : attributes) {
    dnn().cudnnBackendSetAttribute(descriptor.get(), name, type, count, values);
  }
  dnn().cudnnBackendFinalize(descriptor.get());
  return parts_.emplace_back(descriptor).get();
}

DnnGraph::Value DnnGraph::value(const Dims& shape, const Dims& strides, DType dtype, int64_t id,
                                bool is_number) {
  const Handle descriptor =
      describe(CUDNN_BACKEND_TENSOR_DESCRIPTOR,
               {{CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, dnn_type(dtype)},
                {CUDNN_ATTR_TENSOR_DIMENSIONS, shape},
                {CUDNN_ATTR_TENSOR_STRIDES, strides},
                {CUDNN_ATTR_TENSOR_UNIQUE_ID, id},
                {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, int64_t{16}},
                {CUDNN_ATTR_TENSOR_IS_VIRTUAL, id >= kFirstPassing},
                {CUDNN_ATTR_TENSOR_IS_BY_VALUE, is_number}});
  return {descriptor, shape, strides};
}

DnnGraph::Value DnnGraph::operand(const Tensor& x) {
  return x ? value(x.shape(), x.strides(), x.dtype(), ++operands_, x.device().is_cpu()) : Value{};
}

DnnGraph::Value DnnGraph::passing(const Dims& shape, DType dtype) {
  return value(shape, row_major_strides(shape), dtype, kFirstPassing + passing_++, false);
}

DnnGraph::Value DnnGraph::matmul(const Value& a, const Value& b, std::optional<Value> to) {
  if (!to) to = passing(a.shape.with(3, b.shape[3]));
  const Handle product =
      describe(CUDNN_BACKEND_MATMUL_DESCRIPTOR,
               {{CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT}});
  steps_.push_back(describe(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR,
                            {{CUDNN_ATTR_OPERATION_MATMUL_DESC, product},
                             {CUDNN_ATTR_OPERATION_MATMUL_ADESC, a.descriptor},
                             {CUDNN_ATTR_OPERATION_MATMUL_BDESC, b.descriptor},
                             {CUDNN_ATTR_OPERATION_MATMUL_CDESC, to->descriptor}}));
  return *to;
}

DnnGraph::Value DnnGraph::map(int mode, std::initializer_list<Value> inputs,
                              std::optional<Value> to) {
  if (!to) to = passing(inputs.begin()->shape);
  const Handle function =
      describe(CUDNN_BACKEND_POINTWISE_DESCRIPTOR,
               {{CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode},
                {CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT}});
  constexpr int kInputs[] = {CUDNN_ATTR_OPERATION_POINTWISE_XDESC,
                             CUDNN_ATTR_OPERATION_POINTWISE_BDESC};
  std::vector<Attribute> attributes{{CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, function},
                                    {CUDNN_ATTR_OPERATION_POINTWISE_YDESC, to->descriptor}};
  for (const int* name = kInputs; const Value& x : inputs)
    attributes.emplace_back(*name++, x.descriptor);
  steps_.push_back(describe(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, attributes));
  return *to;
}

DnnGraph::Value DnnGraph::reduce(int mode, const Value& x, std::optional<Value> to) {
  if (!to) to = passing(x.shape.with(3, 1));
  const Handle reduction =
      describe(CUDNN_BACKEND_REDUCTION_DESCRIPTOR,
               {{CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, mode},
                {CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT}});
  steps_.push_back(describe(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR,
                            {{CUDNN_ATTR_OPERATION_REDUCTION_DESC, reduction},
                             {CUDNN_ATTR_OPERATION_REDUCTION_XDESC, x.descriptor},
                             {CUDNN_ATTR_OPERATION_REDUCTION_YDESC, to->descriptor}}));
  return *to;
}

DnnGraph::Value DnnGraph::transposed(const Value& x, DType dtype) {
  const Value to = value(last_two_swapped(x.shape), last_two_swapped(x.strides), dtype,
                         kFirstPassing + passing_++, false);
  steps_.push_back(describe(CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR,
                            {{CUDNN_ATTR_OPERATION_RESHAPE_XDESC, x.descriptor},
                             {CUDNN_ATTR_OPERATION_RESHAPE_YDESC, to.descriptor}}));
  return to;
}

DnnGraph::Value DnnGraph::lower_triangle(const Value& x, const Value& other) {
  const Value to = passing(x.shape);
  steps_.push_back(describe(CUDNN_BACKEND_OPERATION_DIAGONAL_BAND_MASK_DESCRIPTOR,
                            {{CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_COMPARISON_MODE,
                              CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_CMP_GE},
                             {CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_XDESC, x.descriptor},
                             {CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_BDESC, other.descriptor},
                             {CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_YDESC, to.descriptor}}));
  return to;
}

std::optional<DnnPlan> DnnGraph::compile(Handle handle) && {
  const Handle graph = describe(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
                                {{CUDNN_ATTR_OPERATIONGRAPH_OPS, steps_[0], std::ssize(steps_)},
                                 {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle, 1, CUDNN_TYPE_HANDLE}});
  const Handle advice =
      describe(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
               {{CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph},
                {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A}});
  Handle engines[4];
  for (Handle& engine : engines)
    engine = parts_.emplace_back(create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)).get();
  int64_t count = 0;
  dnn().cudnnBackendGetAttribute(advice, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                 CUDNN_TYPE_BACKEND_DESCRIPTOR, std::size(engines), &count,
                                 engines);
  for (const Handle engine : std::span(engines, std::min(count, std::ssize(engines)))) {
    try {
      const Handle plan =
          describe(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
                   {{CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine},
                    {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle, 1, CUDNN_TYPE_HANDLE}});
      int64_t workspace, found;
      dnn().cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                     CUDNN_TYPE_INT64, 1, &found, &workspace);
      return DnnPlan{std::move(parts_), workspace};
    } catch (const Error&) {
      // The next engine may compile.
    }
  }
  return std::nullopt;
}

}  // namespace pd::cuda
