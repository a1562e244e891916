#include "backend/cpu/simd/softmax.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

PD_INLINE float peak_of(const float* x, int64_t length) {
  float peak = x[0];
  int64_t i = 0;
  if (length >= kLanes<float>) {
    Vector<float> peaks = Whole{}.load(x);
    for (; i + kLanes<float> <= length; i += kLanes<float>) {
      const Vector<float> values = Whole{}.load(x + i);
      peaks = values > peaks ? values : peaks;
    }
    for (int lane = 0; lane < kLanes<float>; ++lane) peak = peaks[lane] > peak ? peaks[lane] : peak;
  }
  for (; i < length; ++i) peak = x[i] > peak ? x[i] : peak;
  return peak;
}

template <class Term>
PD_INLINE void fill(float* result, int64_t length, Term term) {
#pragma omp simd
  for (int64_t i = 0; i < length; ++i) result[i] = term(i);
}

}  // namespace

template <Isa>
Normalizer normalizer_of(const float* x, int64_t length) {
  const float peak = peak_of(x, length);
  const double sum = sum_of(length, [=](int64_t i) { return math::exp(x[i] - peak); });
  return {peak, static_cast<float>(math::log(sum))};
}

template <Isa>
void scaled_probabilities(const float* x, Normalizer z, float scale, int64_t length,
                          float* result) {
  fill(result, length, [=](int64_t i) { return scale * math::exp(x[i] - z.peak - z.log_sum); });
}

template <Isa>
void softmax_row(const float* x, int64_t length, float* result) {
  const float peak = peak_of(x, length);
  const float scale =
      1 / sum_of(length, [=](int64_t i) { return result[i] = math::exp(x[i] - peak); });
  fill(result, length, [=](int64_t i) { return result[i] * scale; });
}

template <Isa kIsa>
void log_softmax_row(const float* x, int64_t length, float* result) {
  const Normalizer z = normalizer_of<kIsa>(x, length);
  fill(result, length, [=](int64_t i) { return x[i] - z.peak - z.log_sum; });
}

template <Isa>
void softmax_row_grad(const float* grad, const float* y, int64_t length, float* result) {
  const float mean = sum_of(length, [=](int64_t i) { return grad[i] * y[i]; });
  fill(result, length, [=](int64_t i) { return y[i] * (grad[i] - mean); });
}

template <Isa>
void log_softmax_row_grad(const float* grad, const float* y, int64_t length, float* result) {
  const float total = sum_of(length, [=](int64_t i) { return grad[i]; });
  fill(result, length, [=](int64_t i) { return grad[i] - math::exp(y[i]) * total; });
}

PD_BUILD(normalizer_of);
PD_BUILD(scaled_probabilities);
PD_BUILD(softmax_row);
PD_BUILD(log_softmax_row);
PD_BUILD(softmax_row_grad);
PD_BUILD(log_softmax_row_grad);

}  // namespace pd::simd
