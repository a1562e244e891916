#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// Over a dense [rows, columns] matrix, with one coefficient and one sum for each column.

// sums += x - origin; squares += (x - origin)^2
template <Isa>
void add_moments(const float* x, const float* origin, int64_t rows, int64_t columns, float* sums,
                 float* squares);
// sums += grad; products += grad * (x - mean)
template <Isa>
void add_products(const float* grad, const float* x, const float* mean, int64_t rows,
                  int64_t columns, float* sums, float* products);
// grad * scale + (x - mean) * slope + offset
template <Isa>
void mix_columns(const float* grad, const float* scale, const float* x, const float* mean,
                 const float* slope, const float* offset, int64_t rows, int64_t columns,
                 float* result);

// Layer norm of one row. Weight and bias may be null; `moments` holds the mean and 1 / std.
template <Isa>
void normalize_row(const float* x, const float* weight, const float* bias, double epsilon,
                   bool is_centred, int64_t length, float* result, float* moments);
template <Isa>
void normalize_row_grad(const float* grad, const float* x, const float* weight,
                        const float* moments, bool is_centred, int64_t length, float* x_grad,
                        float* bias_grad, float* weight_grad);

}  // namespace pd::simd
