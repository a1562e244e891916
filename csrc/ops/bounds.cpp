#include "ops/bounds.h"

#include <cmath>

#include "ops/copy.h"

namespace pd {

void Bounds::refuse(const std::string& value) const {
  const auto number = [](double x) {
    return x == std::trunc(x) ? describe(static_cast<int64_t>(x)) : describe(x);
  };
  const std::string range = low == high        ? number(low)
                            : std::isinf(high) ? "at least " + number(low)
                                               : "from " + number(low) + " to " + number(high);
  fail(error, {name, " must be ", range, ", but holds ", value, "."});
}

void IdRange::refuse(int64_t id) const {
  fail(error, {noun, " ", id, " is out of range; it must be in [0, ", limit, ")."});
}

void check_within(const Tensor& x, const Bounds& bounds) {
  PD_CHECK_AS(InvalidType, !is_complex(x.dtype()), bounds.name, " must be real, but is ", x.dtype(),
              ".");
  kernels::check_within(dense(x.alias(), is_float(x.dtype()) ? widened(x.dtype()) : DType::Int64),
                        bounds);
}

}  // namespace pd
