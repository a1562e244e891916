#include "backend/cuda/bounds.h"

#include "backend/cuda/device/bounds.h"
#include "backend/cuda/faults.h"
#include "backend/cuda/map.h"
#include "ops/bounds.h"
#include "ops/copy.h"

namespace pd::cuda {
namespace {

void check(const Tensor& x, CheckArguments arguments, Refusal refuse) {
  arguments.x = address(x);
  arguments.count = x.numel();
  arguments.fault = watch(x.device(), std::move(refuse));
  launch(x.device(), {"bounds", instance("check", x.dtype())}, grid_for(x.numel()), arguments);
}

void check_within(const Tensor& x, const Bounds& bounds) {
  check(x, {.low = bounds.low, .high = bounds.high},
        [bounds, is_real = is_float(x.dtype())](int64_t integer, double real) {
          bounds.refuse(is_real ? describe(real) : describe(integer));
        });
}

void check_ids(const Tensor& ids, const IdRange& range) {
  check(ids,
        {.high = range.limit - 1.0,
         .has_exempt = range.exempt.has_value(),
         .exempt = range.exempt.value_or(0)},
        [range](int64_t id, double) { range.refuse(id); });
}

PD_PROVIDE(CUDA, check_within);
PD_PROVIDE(CUDA, check_ids);

}  // namespace

void check_divisor(const Tensor& divisor) {
  const auto refuse = [](int64_t, double) {
    PD_FAIL(InvalidArgument, "integer division by zero.");
  };
  if (divisor.device().is_gpu()) {
    check(divisor.is_contiguous() ? divisor : dense_copy(divisor), {.is_forbidden = true}, refuse);
  } else if (!item<bool>(divisor)) {
    refuse(0, 0);
  }
}

}  // namespace pd::cuda
