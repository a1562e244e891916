#include "ops/creation.h"

#include "core/random.h"
#include "ops/copy.h"
#include "ops/kernels.h"

namespace pd {
namespace {

using FloatSampler = Kernel<Generator*, double, double, kernels::Out>;

Tensor sample(const FloatSampler& kernel, const Dims& shape, DType dtype, double first,
              double second, int64_t seed, Device device) {
  PD_CHECK_AS(InvalidType, is_float(dtype), "the dtype must be floating-point, not ", dtype, ".");
  const Tensor values = Tensor::empty(shape, widened(dtype), device);
  if (seed == 0) {
    kernel(&default_generator(), first, second, values);
  } else {
    Generator generator(seed);
    generator.with_engine([seed](Mersenne& engine) { engine.seed(seed); });
    kernel(&generator, first, second, values);
  }
  return cast(values, dtype);
}

}  // namespace

Tensor full(const Dims& shape, const Operand& value, DType dtype, Device device) {
  Tensor result = Tensor::empty(shape, dtype, value.device().is_meta() ? value.device() : device);
  set_value(result, value);
  return result;
}

Tensor zeros(const Dims& shape, DType dtype, Device device) {
  return full(shape, 0, dtype, device);
}
Tensor zeros_like(const Tensor& x) { return zeros(x.shape(), x.dtype(), x.device()); }

Tensor arange(const Operand& start, const Operand& step, int64_t count, DType dtype,
              Device device) {
  const bool is_exact = kind_of(promote(start.dtype(), step.dtype())) < Kind::Float;
  const DType wide = is_exact ? DType::Int64 : DType::Float64;
  const Tensor values = Tensor::empty({count}, wide, device);
  kernels::arange(full({}, start, wide), full({}, step, wide), values);
  return cast(values, dtype);
}

Tensor uniform(const Dims& shape, DType dtype, double low, double high, int64_t seed,
               Device device) {
  return sample(kernels::uniform, shape, dtype, low, high, seed, device);
}

Tensor normal(const Dims& shape, DType dtype, double mean, double std, int64_t seed,
              Device device) {
  return sample(kernels::normal, shape, dtype, mean, std, seed, device);
}

Tensor randint(const Dims& shape, DType dtype, int64_t low, int64_t high, Device device) {
  PD_CHECK(low < high, "low must be less than high, but they are ", low, " and ", high, ".");
  const Tensor values = Tensor::empty(shape, DType::Int64, device);
  kernels::randint(&default_generator(), low, high, values);
  return cast(values, dtype);
}

Tensor randperm(int64_t n, DType dtype, Device device) {
  const Tensor values = Tensor::empty({n}, DType::Int64, device);
  kernels::randperm(&default_generator(), values);
  return cast(values, dtype);
}

Tensor philox_key(Device device) {
  Tensor key = Tensor::empty({2}, DType::Int64, device);
  kernels::philox_key(&default_generator(), key);
  return key;
}

}  // namespace pd
