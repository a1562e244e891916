#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// The last two are gradients, which pass where the rectifier's result, the gate, is not clipped.
enum class Rectifier { None, Relu, Relu6, Hardswish, HardswishGated, ReluGrad, Relu6Grad };

// x * gain + offset for two numbers, with the product rounded as a step of its own would be.
struct Affine {
  bool applies = false;
  float gain = 1, offset = 0;
};

// The common start of an epilogue, which loops apply to values that are still in registers:
// after(rectifier(before((x - mean) * scale + shift + bias + addend))). The first three, the bias
// or the addend may be null. They point at what goes with the first element that the loop writes.
struct Finish {
  const float *mean = nullptr, *scale = nullptr, *shift = nullptr;
  const float *bias = nullptr, *addend = nullptr;
  Rectifier rectifier = Rectifier::None;
  const float* gate = nullptr;
  Affine before, after;
};

// The same from memory. Rows are `stride` apart in `from`, `to` and the other tensors.
template <Isa>
void finish_rows(const Finish& finish, const float* from, float* to, int64_t rows, int64_t stride,
                 int64_t columns);

}  // namespace pd::simd
