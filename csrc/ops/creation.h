#pragma once

#include "ops/operand.h"

namespace pd {

Tensor full(const Dims& shape, const Operand& value, DType dtype, Device device = {});
Tensor zeros(const Dims& shape, DType dtype, Device device = {});
Tensor zeros_like(const Tensor& x);
// start, start + step, ...: `count` values.
Tensor arange(const Operand& start, const Operand& step, int64_t count, DType dtype,
              Device device = {});
Tensor linspace(double start, double stop, int64_t count, DType dtype, Device device = {});
// True on and above the diagonal, or on and below it. The elements share memory.
Tensor triangle(int64_t rows, int64_t columns, int64_t diagonal, bool is_upper, Device device = {});

// A seed of 0 draws from the default generator.
Tensor uniform(const Dims& shape, DType dtype, double low, double high, int64_t seed,
               Device device);
Tensor normal(const Dims& shape, DType dtype, double mean, double std, int64_t seed, Device device);
Tensor randint(const Dims& shape, DType dtype, int64_t low, int64_t high, Device device);
Tensor randperm(int64_t n, DType dtype, Device device);
// Names a new stream of counter-based random numbers. As a tensor, it is drawn anew by each run of
// a plan.
Tensor philox_key(Device device);

}  // namespace pd
