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
  const Tensor values =
      Tensor::empty({count}, !is_exact && dtype == DType::Float32 ? dtype : wide, device);
  kernels::arange(full({}, start, wide), full({}, step, wide), 0, values);
  return cast(values, dtype);
}

Tensor linspace(double start, double stop, int64_t count, DType dtype, Device device) {
  const Tensor values =
      Tensor::empty({count}, dtype == DType::Float32 ? dtype : DType::Float64, device);
  const Operand step = (stop - start) / std::max<int64_t>(count - 1, 1);
  // Each half counts from its own end, so that both ends are exact.
  const int64_t half = std::min(std::max<int64_t>(count / 2, 1), count);
  kernels::arange(Operand(start), step, 0, values.alias({{half}, {1}}));
  kernels::arange(Operand(stop), step, half - (count - 1),
                  values.alias({{count - half}, {1}, half}));
  return cast(values, dtype);
}

Tensor triangle(int64_t rows, int64_t columns, int64_t diagonal, bool is_upper, Device device) {
  // Each row is the one above it moved to the right, so all can lie in one line.
  const Tensor line = Tensor::empty({rows + columns}, DType::Bool, device);
  const int64_t edge = rows + std::clamp(diagonal, -rows, columns) + !is_upper;
  const Tensor mask = line.alias({{rows, columns}, {-1, 1}, rows});
  set_value(line, is_upper);
  set_value(line.alias({{std::min(edge, line.numel())}, {1}}), !is_upper);
  return mask;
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
