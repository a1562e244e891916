// The framework's operators, for use within a kernel. They record no gradients.
#pragma once

#include "paddle/extension/wire.h"

namespace paddle {

using IntArray = std::vector<int64_t>;

// Any public function by its name below `paddle`: call("nn.functional.gelu", x).
using detail::call;

inline Tensor empty(const IntArray& shape, DataType dtype = DataType::FLOAT32, Place place = {}) {
  PD_CHECK(place == CPUPlace(), "There is no CUDA back end.");
  return call("empty", shape, dtype);
}
template <class Number>
Tensor full(const IntArray& shape, Number value, DataType dtype = DataType::FLOAT32,
            Place place = {}) {
  return call("Tensor.fill_", empty(shape, dtype, place), value);
}
inline Tensor empty_like(const Tensor& x, DataType dtype = DataType::UNDEFINED, Place place = {}) {
  return empty(x.shape(), dtype == DataType::UNDEFINED ? x.dtype() : dtype, place);
}
template <class Number>
Tensor full_like(const Tensor& x, Number value, DataType dtype = DataType::UNDEFINED,
                 Place place = {}) {
  return call("Tensor.fill_", empty_like(x, dtype, place), value);
}

#define PD_FILLED(name, value)                                                                   \
  inline Tensor name(const IntArray& shape, DataType dtype = DataType::FLOAT32, Place at = {}) { \
    return full(shape, value, dtype, at);                                                        \
  }                                                                                              \
  inline Tensor name##_like(const Tensor& x, DataType dtype = DataType::UNDEFINED,               \
                            Place at = {}) {                                                     \
    return full_like(x, value, dtype, at);                                                       \
  }
#define PD_UNARY_IN(module, name) \
  inline Tensor name(const Tensor& x) { return call(module #name, x); }
#define PD_UNARY(name) PD_UNARY_IN("", name)
#define PD_BINARY(name) \
  inline Tensor name(const Tensor& x, const Tensor& y) { return call(#name, x, y); }
#define PD_OPERATOR(symbol, name)                                                             \
  PD_BINARY(name)                                                                             \
  template <class X, class Y,                                                                 \
            class = std::enable_if_t<std::is_same_v<X, Tensor> || std::is_same_v<Y, Tensor>>> \
  Tensor operator symbol(const X& x, const Y& y) {                                            \
    return call(#name, x, y);                                                                 \
  }
#define PD_REDUCTION(name)                                                               \
  inline Tensor name(const Tensor& x, const IntArray& axes = {}, bool keepdim = false) { \
    return call(#name, x, axes, keepdim);                                                \
  }
#define PD_WITH_AXES(name) \
  inline Tensor name(const Tensor& x, const IntArray& axes) { return call(#name, x, axes); }

// clang-format off
PD_FILLED(zeros, 0) PD_FILLED(ones, 1)
PD_UNARY(abs) PD_UNARY(acos) PD_UNARY(asin) PD_UNARY(assign) PD_UNARY(atan) PD_UNARY(ceil)
PD_UNARY(cos) PD_UNARY(cosh) PD_UNARY(erf) PD_UNARY(exp) PD_UNARY(expm1) PD_UNARY(floor)
PD_UNARY(isfinite) PD_UNARY(isinf) PD_UNARY(isnan) PD_UNARY(log) PD_UNARY(log10) PD_UNARY(log1p)
PD_UNARY(log2) PD_UNARY(logical_not) PD_UNARY(nonzero) PD_UNARY(reciprocal) PD_UNARY(round)
PD_UNARY(rsqrt) PD_UNARY(sigmoid) PD_UNARY(sign) PD_UNARY(sin) PD_UNARY(sinh) PD_UNARY(sqrt)
PD_UNARY(square) PD_UNARY(tan) PD_UNARY(tanh)
PD_UNARY_IN("nn.functional.", relu) PD_UNARY_IN("nn.functional.", silu)
PD_BINARY(atan2) PD_BINARY(bmm) PD_BINARY(dot) PD_BINARY(floor_divide) PD_BINARY(gather_nd)
PD_BINARY(logical_and) PD_BINARY(logical_or) PD_BINARY(masked_select) PD_BINARY(maximum)
PD_BINARY(minimum) PD_BINARY(remainder)
PD_OPERATOR(+, add) PD_OPERATOR(-, subtract) PD_OPERATOR(*, multiply) PD_OPERATOR(/, divide)
PD_OPERATOR(<, less_than) PD_OPERATOR(<=, less_equal) PD_OPERATOR(>, greater_than)
PD_OPERATOR(>=, greater_equal) PD_OPERATOR(==, equal) PD_OPERATOR(!=, not_equal)
PD_OPERATOR(&, bitwise_and) PD_OPERATOR(|, bitwise_or) PD_OPERATOR(^, bitwise_xor)
PD_REDUCTION(all) PD_REDUCTION(any) PD_REDUCTION(max) PD_REDUCTION(mean) PD_REDUCTION(min)
PD_REDUCTION(prod)
PD_WITH_AXES(expand) PD_WITH_AXES(flip) PD_WITH_AXES(reshape) PD_WITH_AXES(squeeze)
PD_WITH_AXES(tile) PD_WITH_AXES(transpose) PD_WITH_AXES(unsqueeze)
// clang-format on

#undef PD_FILLED
#undef PD_UNARY_IN
#undef PD_UNARY
#undef PD_BINARY
#undef PD_OPERATOR
#undef PD_REDUCTION
#undef PD_WITH_AXES

                                                        inline Tensor operator-(const Tensor& x) {
  return call("neg", x);
}
inline Tensor operator~(const Tensor& x) { return call("bitwise_not", x); }
inline Tensor cast(const Tensor& x, DataType dtype) { return call("cast", x, dtype); }
inline Tensor pow(const Tensor& x, double y) { return call("pow", x, y); }
inline Tensor clip(const Tensor& x, double low, double high) { return call("clip", x, low, high); }
inline Tensor scale(const Tensor& x, double scale, double bias = 0, bool bias_after_scale = true) {
  return call("scale", x, scale, bias, bias_after_scale);
}
inline Tensor sum(const Tensor& x, const IntArray& axes = {}, DataType dtype = DataType::UNDEFINED,
                  bool keepdim = false) {
  return dtype == DataType::UNDEFINED ? call("sum", x, axes, none, keepdim)
                                      : call("sum", x, axes, dtype, keepdim);
}
inline Tensor matmul(const Tensor& x, const Tensor& y, bool transpose_x = false,
                     bool transpose_y = false) {
  return call("matmul", x, y, transpose_x, transpose_y);
}
inline Tensor softmax(const Tensor& x, int axis) { return call("softmax", x, axis); }
inline Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y) {
  return call("where", condition, x, y);
}
inline Tensor gather(const Tensor& x, const Tensor& index, int64_t axis = 0) {
  return call("gather", x, index, axis);
}
inline Tensor concat(const std::vector<Tensor>& xs, int64_t axis = 0) {
  return call("concat", xs, axis);
}
inline Tensor stack(const std::vector<Tensor>& xs, int64_t axis = 0) {
  return call("stack", xs, axis);
}
inline std::vector<Tensor> split(const Tensor& x, const IntArray& sections, int64_t axis) {
  return call<std::vector<Tensor>>("split", x, sections, axis);
}

template <class T>
T* Tensor::mutable_data(Place place) {
  if (dtype_ != kDataTypeOf<T>) *this = empty(shape_, kDataTypeOf<T>, place);
  return data<T>();
}
inline void Tensor::reshape(const IntArray& shape) {
  *this = initialized() ? paddle::reshape(*this, shape) : Tensor(place_, shape);
}
inline Tensor Tensor::cast(DataType dtype) const { return paddle::cast(*this, dtype); }
inline Tensor Tensor::copy_to(Place place, bool) const {
  return call("Tensor.to", assign(*this), place);
}
inline Tensor Tensor::slice(int64_t begin, int64_t end) const {
  return call("narrow", *this, 0, begin, end - begin);
}

namespace experimental {
using namespace ::paddle;
}

}  // namespace paddle
