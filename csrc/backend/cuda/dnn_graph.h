// cuDNN's graph API. A graph states a formula, and cuDNN compiles a kernel if it knows the pattern.
#pragma once

#include <optional>
#include <vector>

#include "backend/cuda/libraries.h"
#include "core/tensor.h"

namespace pd::cuda {

int dnn_type(DType dtype);
// Directs the handle at the device's current stream, and creates it first if it is null.
void prepare_dnn(Handle& handle, Device device);
inline bool is_declined(int status) { return status / 1000 == CUDNN_STATUS_NOT_SUPPORTED / 1000; }

// A compiled graph, for operands like those that it was described with.
struct DnnPlan {
  std::vector<Descriptor> parts;  // The last is the plan itself.
  int64_t workspace;

  // False if cuDNN declines only now.
  bool run(Handle handle, TensorSpan operands) const;
};

// Every value has four axes. Methods raise if cuDNN refuses a step.
class DnnGraph {
 public:
  struct Value {
    Handle descriptor = nullptr;
    Dims shape, strides;

    explicit operator bool() const { return descriptor; }
  };

  // The next of the operands, read or written. One on the host is a number, and an
  // absent one gives an absent value.
  Value operand(const Tensor& x);
  // A value that never reaches memory.
  Value passing(const Dims& shape, DType dtype = DType::Float32);

  // Each step writes `to` if that is given, and otherwise a passing float32 value.
  Value matmul(const Value& a, const Value& b, std::optional<Value> to = {});
  Value map(int mode, std::initializer_list<Value> inputs, std::optional<Value> to = {});
  // Along the last axis, or along those where `to` is shorter.
  Value reduce(int mode, const Value& x, std::optional<Value> to = {});
  Value transposed(const Value& x, DType dtype);
  // `x` where the row is at least the column, and `other` elsewhere.
  Value lower_triangle(const Value& x, const Value& other);

  std::optional<DnnPlan> compile(Handle handle) &&;

 private:
  struct Attribute;

  Handle describe(int kind, const std::vector<Attribute>& attributes);
  Value value(const Dims& shape, const Dims& strides, DType dtype, int64_t id, bool is_number);

  std::vector<Descriptor> parts_;
  std::vector<Handle> steps_;
  int64_t operands_ = 0, passing_ = 0;
};

}  // namespace pd::cuda
