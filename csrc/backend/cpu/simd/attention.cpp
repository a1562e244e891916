#include "backend/cpu/simd/attention.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

constexpr float kHidden = -__builtin_inff();

// Overwrites the products with the scores, and returns the highest that is not NaN.
PD_INLINE float score(const ScoreRow& row, float peak) {
  float* const x = row.products;
  const float *const bias = row.bias, scale = row.scale;
#pragma omp simd reduction(max : peak)
  for (int64_t i = 0; i < row.count; ++i) {
    x[i] = bias ? x[i] * scale + bias[i] : x[i] * scale;
    peak = x[i] > peak ? x[i] : peak;
  }
  return peak;
}

// Tiny weights become zeros, since some processors multiply subnormal numbers very slowly.
PD_INLINE float relative_weight(float score, float peak) {
  constexpr float kNegligible = -60;
  const float x = score - (peak == kHidden ? 0 : peak);
  const float weight = math::exp(x < kNegligible ? kNegligible : x);
  return x < kNegligible ? 0 : weight;
}

}  // namespace

template <Isa>
float extend_softmax(const ScoreRow& row, RunningSoftmax& softmax) {
  float* const x = row.products;
  const float peak = score(row, softmax.peak), shrink = relative_weight(softmax.peak, peak);
  const float sum =
      sum_of(row.count, [=](int64_t i) { return x[i] = relative_weight(x[i], peak); });
  softmax = {peak, softmax.sum * shrink + sum};
  return shrink;
}

template <Isa>
void recompute_weights(const ScoreRow& row, RunningSoftmax softmax, float* weights) {
  score(row, kHidden);
  const float *const x = row.products, share = softmax.sum == 0 ? 0 : 1 / softmax.sum;
#pragma omp simd
  for (int64_t i = 0; i < row.count; ++i) weights[i] = relative_weight(x[i], softmax.peak) * share;
}

template <Isa>
void products_grad(const float* weights, const float* kept, float mean, float scale, int64_t count,
                   float* grad) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) grad[i] = (kept[i] * grad[i] - weights[i] * mean) * scale;
}

template <Isa>
void scale_row(float* row, int64_t count, float factor) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) row[i] *= factor;
}

template <Isa>
float dot_rows(const float* a, const float* b, int64_t count) {
  return sum_of(count, [=](int64_t i) { return a[i] * b[i]; });
}

PD_BUILD(extend_softmax);
PD_BUILD(recompute_weights);
PD_BUILD(products_grad);
PD_BUILD(scale_row);
PD_BUILD(dot_rows);

}  // namespace pd::simd
