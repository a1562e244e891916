#pragma once

#include "backend/cpu/simd/isa.h"
#include "fused/tap.h"

namespace pd::simd {

// Writes `count` runs of `length` elements. Run i is the weighted sum of the runs of `inputs` that
// the taps from starts[i] up to starts[i + 1] pick.
template <Isa, class T>
void mix_runs(const T* inputs, const Tap* taps, const int64_t* starts, int64_t count,
              int64_t length, T* outputs);

}  // namespace pd::simd
