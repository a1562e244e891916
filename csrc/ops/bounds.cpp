#include "ops/bounds.h"

#include "ops/copy.h"

namespace pd {

void check_within(const Tensor& x, const Bounds& bounds) {
  PD_CHECK_AS(InvalidType, !is_complex(x.dtype()), bounds.name, " must be real, but is ", x.dtype(),
              ".");
  kernels::check_within(dense(x.alias(), is_float(x.dtype()) ? widened(x.dtype()) : DType::Int64),
                        bounds);
}

}  // namespace pd
