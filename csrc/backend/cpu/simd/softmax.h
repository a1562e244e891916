// Each function takes one dense row, of at least one element. The result may be an operand.
#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// log(sum(exp(x))) in two parts, since their sum would round the small one away.
struct Normalizer {
  float peak, log_sum;
};

template <Isa>
Normalizer normalizer_of(const float* x, int64_t length);
// scale * softmax(x)
template <Isa>
void scaled_probabilities(const float* x, Normalizer z, float scale, int64_t length, float* result);

template <Isa>
void softmax_row(const float* x, int64_t length, float* result);
template <Isa>
void log_softmax_row(const float* x, int64_t length, float* result);
// y is the result of the forward pass.
template <Isa>
void softmax_row_grad(const float* grad, const float* y, int64_t length, float* result);
template <Isa>
void log_softmax_row_grad(const float* grad, const float* y, int64_t length, float* result);

}  // namespace pd::simd
