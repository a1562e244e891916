#include "ops/elementwise.h"

#include "ops/copy.h"
#include "ops/join.h"
#include "ops/kernels.h"
#include "ops/reduce.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

DType operand_type(const FunctorInfo& info, TensorSpan operands) {
  if (info.traits & kFirstIsMask) {
    PD_CHECK_AS(InvalidType, operands[0].dtype() == DType::Bool,
                "the condition must be bool, but is ", operands[0].dtype(), ".");
    operands = operands.subspan(1);
  }
  DType dtype = result_type(operands);
  if (kind_of(dtype) < Kind::Float && (info.traits & kIntegersAsFloats)) dtype = default_dtype();
  PD_CHECK_AS(InvalidType, info.traits & (1u << static_cast<int>(kind_of(dtype))),
              "operands of dtype ", dtype, " are not supported.");
  return dtype;
}

// Most loops exist for five types; the others are converted on the way in and out.
DType compute_type(const FunctorInfo& info, DType dtype, TensorSpan operands) {
  if (dtype == DType::Bool && (info.traits & kOnBytes)) return dtype;
  if (kind_of(dtype) >= Kind::Float) return is_complex(dtype) ? DType::Complex128 : widened(dtype);
  for (const Tensor& operand : operands) {
    if (operand.dtype() != DType::Int64) continue;
    if (!operand.is_literal()) return DType::Int64;
    const int64_t value = *operand.data<int64_t>();
    if (value != static_cast<int32_t>(value)) return DType::Int64;
  }
  return DType::Int32;
}

// The powers that models use most have cheaper and more exact forms.
Tensor special_power(const Tensor& x, const Tensor& exponent) {
  if (!exponent.is_literal() || !is_float(x.dtype()) || is_complex(exponent.dtype())) return {};
  const double power = item<double>(exponent);
  if (power == 2) return fn::square(x);
  if (power == 3) return fn::cube(x);
  if (power == 0.5) return fn::sqrt(x);
  if (power == -0.5) return fn::rsqrt(x);
  if (power == -1) return fn::reciprocal(x);
  return {};
}

bool has_gaps(const Tensor& x) {
  const Extent extent = extent_of(x.geometry());
  return x.numel() > 0 && extent.end - extent.begin > x.numel();
}

}  // namespace

Tensor map(Functor functor, TensorSpan operands) {
  // Box decoders write `b[:, 0] = b[:, 0].clip(...)`, which Paddle differentiates from a copy.
  if ((functor == Functor::clip || functor == Functor::pow) && needs_grad(operands[0]) &&
      has_gaps(operands[0])) {
    Tensors copied(operands.begin(), operands.end());
    copied[0] = clone(copied[0]);
    return map(functor, copied);
  }
  if (functor == Functor::pow) {
    if (Tensor power = special_power(operands[0], operands[1])) return power;
  }
  if (functor == Functor::bitwise_not && operands[0].dtype() == DType::Bool) {
    functor = Functor::logical_not;
  }
  const FunctorInfo& info = kFunctors[static_cast<int>(functor)];
  const DType dtype = operand_type(info, operands);
  Dims shape = operands[0].shape();
  for (const Tensor& operand : operands.subspan(1)) {
    if (operand.ndim() && operand.shape() != shape)
      shape = broadcast_shapes(shape, operand.shape());
  }
  const Device device = common_device(operands);
  // A GPU's kernel checks the divisor itself, so that the host need not wait.
  if ((info.traits & kNonzeroDivisor) && !is_float(dtype) && device.is_cpu()) {
    PD_CHECK(item<bool>(all(operands[1])), "integer division by zero.");
  }
  const DType result_dtype = info.traits & kPredicate    ? DType::Bool
                             : info.traits & kRealResult ? real_dtype(dtype)
                                                         : dtype;
  Tensor result = Tensor::empty(shape, result_dtype, device, common_layout(operands, shape.size()));
  kernels::map(functor, compute_type(info, dtype, operands), operands, result);
  if (result_dtype != DType::Bool && any_needs_grad(operands))
    record_map(functor, operands, result);
  return result;
}

Tensor make_complex(const Operand& real, const Operand& imag) {
  const DType dtype = result_type(Tensors{real, imag});
  PD_CHECK_AS(InvalidType, is_float(dtype), "the parts must be floating-point, not ", dtype, ".");
  const Dims shape = broadcast_shapes(real.shape(), imag.shape());
  const auto column = [&](const Tensor& part) {
    return unsqueeze(broadcast_to(cast(part, widened(dtype)), shape), -1);
  };
  return as_complex(concat({column(real), column(imag)}, -1));
}

Tensor operator-(const Operand& x) { return fn::negative(x); }
Tensor operator+(const Operand& x, const Operand& y) { return fn::add(x, y); }
Tensor operator-(const Operand& x, const Operand& y) { return fn::subtract(x, y); }
Tensor operator*(const Operand& x, const Operand& y) { return fn::multiply(x, y); }
Tensor operator/(const Operand& x, const Operand& y) { return fn::divide(x, y); }

}  // namespace pd
