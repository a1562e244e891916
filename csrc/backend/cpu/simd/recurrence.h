// The gates of a recurrent cell, for one step of one sequence.
#pragma once

#include "backend/cpu/simd/isa.h"
#include "fused/cell.h"

namespace pd::simd {

template <Isa>
void cell_step(Cell cell, const float* projected, const CellRow& row);
template <Isa>
void cell_step_grad(Cell cell, const CellRow& row, const CellRowGrads& grads);

}  // namespace pd::simd
