#include "ops/operand.h"

#include <optional>

namespace pd {
namespace {

DType dtype_for_literal(DType dtype) {
  if (is_complex(dtype)) return complex_dtype(default_dtype());
  return is_float(dtype) ? default_dtype() : dtype;
}

}  // namespace

Tensor Operand::literal(DType dtype) {
  Tensor made = Tensor::empty({}, dtype);
  made.impl()->elements.is_literal = true;
  return made;
}

DType result_type(TensorSpan operands) {
  std::optional<DType> by_priority[3];
  for (const Tensor& operand : operands) {
    std::optional<DType>& slot = by_priority[operand.is_literal() ? 2 : operand.ndim() == 0];
    const DType dtype = operand.is_literal() ? dtype_for_literal(operand.dtype()) : operand.dtype();
    slot = slot ? promote(*slot, dtype) : dtype;
  }
  std::optional<DType> result;
  for (const std::optional<DType>& dtype : by_priority) {
    if (!dtype || (result && kind_of(*dtype) <= kind_of(*result))) continue;
    result = result && is_float(*result) ? complex_dtype(*result) : *dtype;
  }
  PD_CHECK(result, "at least one operand is needed.");
  return *result;
}

}  // namespace pd
