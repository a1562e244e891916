#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// Changes of basis between small squares of pixels and the 6 x 6 points of F(4 x 4, 3 x 3).
enum class Basis {
  FromInput,   // 6 x 6 pixels to points.
  FromFilter,  // 3 x 3 taps to points.
  ToOutput,    // Points to 4 x 4 pixels.
  FromOutput,  // The adjoint of ToOutput.
  ToFilter,    // The adjoint of FromFilter.
};

// Each square is a row-major array of pointers to `channels` values. A null source reads as zero,
// and a null target is skipped. The bias, if not null, is added to every target.
template <Isa>
void change_basis(Basis basis, const float* const* from, float* const* to, const float* bias,
                  int64_t channels);

}  // namespace pd::simd
