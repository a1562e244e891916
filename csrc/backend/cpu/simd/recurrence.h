// The gates of a recurrent cell, for one step of one sequence.
#pragma once

#include "backend/cpu/simd/isa.h"
#include "fused/cell.h"

namespace pd::simd {

// `memory` is an LSTM's cell state, or a GRU's candidate.
struct CellRow {
  int64_t width;
  // Holds the recurrent affine map before the step, and what its gradient needs afterwards.
  float* gates;
  const float *hidden_before, *memory_before;
  float *hidden, *memory;
};

struct CellRowGrads {
  const float* output;
  // Of the states after the step, and then of those before it, short of the recurrent product.
  float *hidden, *memory;
  float *projected, *recurrent;
};

template <Isa>
void cell_step(Cell cell, const float* projected, const CellRow& row);
template <Isa>
void cell_step_grad(Cell cell, const CellRow& row, const CellRowGrads& grads);

}  // namespace pd::simd
