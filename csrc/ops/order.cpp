#include "ops/order.h"

#include "ops/copy.h"
#include "ops/view.h"

namespace pd {
namespace {

// A dtype that the kernels take, and that keeps the order of the elements of `x`.
DType ordered_dtype(const Tensor& x) {
  PD_CHECK_AS(InvalidType, !is_complex(x.dtype()), "complex numbers have no order.");
  const bool is_wide = size_of(x.dtype()) == 8 || x.size(-1) > int64_t{UINT32_MAX};
  if (is_float(x.dtype())) return is_wide ? DType::Float64 : DType::Float32;
  return is_wide ? DType::Int64 : DType::Int32;
}

}  // namespace

Tensor argsort(const Tensor& x, int64_t axis, bool descending, std::optional<int64_t> count) {
  PD_CHECK(x.ndim() > 0, "a 0-d tensor has no axis to sort along.");
  const Tensor lanes = move_axis(x.alias(), axis, -1);
  const int64_t length = lanes.size(-1), kept = count.value_or(length);
  PD_CHECK(0 <= kept && kept <= length, "cannot take ", kept, " of ", length, " elements.");
  const Tensor order =
      Tensor::empty(lanes.shape().with(x.ndim() - 1, kept), DType::Int64, x.device());
  kernels::argsort(dense(lanes, ordered_dtype(lanes)), descending, order);
  return contiguous(move_axis(order, -1, axis)).alias();
}

Tensor searchsorted(const Tensor& sorted, const Tensor& values, bool right) {
  const int last = sorted.ndim() - 1;
  PD_CHECK(last == 0 || (last > 0 && sorted.ndim() == values.ndim() &&
                         sorted.shape().first(last) == values.shape().first(last)),
           "cannot look for values of shape ", values.shape(), " in shape ", sorted.shape(), ".");
  PD_CHECK(sorted.dtype() == values.dtype(), "cannot look for ", values.dtype(), " values among ",
           sorted.dtype(), " ones.");
  const DType dtype = ordered_dtype(sorted);
  Tensor result = Tensor::empty(values.shape(), DType::Int64, common_device({sorted, values}));
  kernels::searchsorted(dense(sorted.alias(), dtype), dense(values.alias(), dtype), right, result);
  return result;
}

}  // namespace pd
