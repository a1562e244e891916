// x[...], by NumPy's rules, except that integers and slices apply before tensors do.
#pragma once

#include <variant>

#include "ops/operand.h"
#include "ops/view.h"

namespace pd {

struct Ellipsis {};
// None or True add an axis of size 1, and False one of size 0.
struct NewAxis {
  int64_t size = 1;
};
// A tensor holds integers or is a mask.
using Subscript = std::variant<int64_t, Slice, NewAxis, Ellipsis, Tensor>;

Tensor getitem(const Tensor& x, std::span<const Subscript> subscripts);
void setitem(const Tensor& x, std::span<const Subscript> subscripts, const Operand& value);

}  // namespace pd
