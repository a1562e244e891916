#pragma once

#include "backend/cpu/simd/isa.h"
#include "ops/functor.h"

namespace pd {
enum class DType : uint8_t;
}

namespace pd::simd {

// Dense operands and result. The result may be one of the operands.
using MapLoop = void (*)(const void* const* operands, void* result, int64_t count);

// The dtype must be in the functor's domain. Every instruction set has float32; the baseline also
// has int32, int64, float64 and complex128.
template <Isa>
MapLoop map_loop(Functor functor, DType dtype);

}  // namespace pd::simd
