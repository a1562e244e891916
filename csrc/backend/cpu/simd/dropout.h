#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// Sixteen Philox counters make four words each. The mapping from element to word is the same on
// every instruction set, and so is the mask.
inline constexpr int64_t kDropoutBlock = 64;

struct Dropout {
  uint64_t seed, stream;
  double p;
  float scale;
};

// x starts at block number `first_block` of the stream. The result may be x.
template <Isa>
void drop_elements(const Dropout& dropout, int64_t first_block, const float* x, int64_t count,
                   float* result);

}  // namespace pd::simd
