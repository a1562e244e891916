#pragma once

#include "core/tensor.h"

namespace pd {

// A tensor, or a number. A number becomes a 0-d literal, which promotion gives the least say.
class Operand : public Tensor {
 public:
  Operand() = default;
  Operand(Tensor tensor) : Tensor(std::move(tensor)) {}
  Operand(bool value) : Operand(value, DType::Bool) {}
  Operand(int value) : Operand(int64_t{value}, DType::Int64) {}
  Operand(int64_t value) : Operand(value, DType::Int64) {}
  Operand(double value) : Operand(value, DType::Float64) {}
  static Operand complex(double real, double imag) {
    struct Parts {
      double real, imag;
    };
    return Operand(Parts{real, imag}, DType::Complex128);
  }

 private:
  template <class T>
  Operand(T value, DType dtype) : Tensor(literal(dtype)) {
    *data<T>() = value;
  }
  static Tensor literal(DType dtype);
};

// The dtype in which kernels on `device` take floats of `dtype`. Those of a GPU read and write the
// two half formats themselves, and compute in float32.
constexpr DType stored_dtype(DType dtype, Device device) {
  return device.type == DeviceType::CUDA && size_of(dtype) == 2 ? dtype : widened(dtype);
}

// The dtype that operands are promoted to. Within a kind, tensors with axes decide over 0-d
// tensors, and those over numbers; a higher kind wins wherever it comes from.
DType result_type(TensorSpan operands);

}  // namespace pd
