#include "ops/sampling.h"

#include "core/random.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor as_doubles(const Tensor& x, const char* name) {
  PD_CHECK_AS(InvalidType, is_float(x.dtype()), name, " must be floating-point, not ", x.dtype(),
              ".");
  return dense(detach(x), DType::Float64);
}

Tensor draw_each(const Kernel<Generator*, kernels::In, kernels::Out>& kernel, const Tensor& x) {
  const Tensor draws = Tensor::empty(x.shape(), DType::Float64, x.device());
  kernel(&default_generator(), as_doubles(x, "x"), draws);
  return cast(draws, x.dtype());
}

}  // namespace

Tensor poisson(const Tensor& mean) {
  Tensor counts = draw_each(kernels::poisson, mean);
  if (needs_grad(mean)) {
    record("poisson", {mean}, {counts}, {},
           [](const GradContext& context) { return Tensors{zeros_like(context.grad())}; });
  }
  return counts;
}

Tensor standard_gamma(const Tensor& shape) { return draw_each(kernels::standard_gamma, shape); }

Tensor binomial(const Tensor& count, const Tensor& chance) {
  const Dims shape = broadcast_shapes(count.shape(), chance.shape());
  const Tensor successes = Tensor::empty(shape, DType::Int64, common_device({count, chance}));
  kernels::binomial(&default_generator(), dense(broadcast_to(detach(count), shape), DType::Int64),
                    as_doubles(broadcast_to(chance, shape), "prob"), successes);
  return successes;
}

Tensor multinomial(const Tensor& weights, int64_t count, bool replacement) {
  PD_CHECK(weights.ndim() > 0, "the weights must have at least one axis.");
  PD_CHECK(count > 0, "num_samples must be positive, but is ", count, ".");
  Dims shape = weights.shape();
  shape[weights.ndim() - 1] = count;
  const Tensor indices = Tensor::empty(shape, DType::Int64, weights.device());
  kernels::multinomial(&default_generator(), as_doubles(weights, "x"), replacement, indices);
  return indices;
}

Tensor random_residues(const Dims& shape, int64_t first, int64_t last, Device device) {
  PD_CHECK(first <= last, "there is no integer from ", first, " to ", last, ".");
  const Tensor values = Tensor::empty(shape, DType::Int64, device);
  kernels::random_residues(&default_generator(), first, last, values);
  return values;
}

}  // namespace pd
