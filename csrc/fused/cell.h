#pragma once

#include <cstdint>

namespace pd {

// The step of a recurrent network. A GRU stacks its gates as r, z, n; an LSTM as i, f, g, o.
enum class Cell { Tanh, Relu, Gru, Lstm };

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

}  // namespace pd
