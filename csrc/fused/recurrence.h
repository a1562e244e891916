#pragma once

#include "fused/cell.h"
#include "ops/kernels.h"

namespace pd {

// One layer of a recurrent network, in one direction. `projected` is [steps, batch, gates *
// hidden]: the inputs after their own affine map, which one product computes for all steps. The
// states are [batch, hidden]: h, and for an LSTM c. Past its optional length, a sequence keeps its
// states and outputs zeros. Returns the outputs, and then the last states.
Tensors recurrence(Cell cell, const Tensor& projected, const Tensors& states, const Tensor& weight,
                   const Tensor& bias, const Tensor& lengths, bool is_reversed);

namespace kernels {

// Dense, float32 and not empty; the lengths are int64 and optional. The trace is the gates,
// [steps, batch, gates * hidden], and two histories, [steps + 1, batch, hidden]: of h, and of an
// LSTM's c or a GRU's n. The first states are given in the histories, at the end where the run
// starts.
inline Kernel<Cell, bool /*is reversed*/, In /*projected*/, In /*weight*/, In /*bias*/,
              In /*lengths*/, Outs /*trace*/, Out>
    recurrence{"recurrence"};
// Turns the gradients of the last states into those of the first. The gradients of the inputs' and
// of the recurrent affine map differ for a GRU only, and are otherwise one tensor.
inline Kernel<Cell, bool /*is reversed*/, In /*grad*/, In /*weight*/, In /*lengths*/,
              TensorSpan /*trace*/, Outs /*state grads*/, Out /*projected_grad*/,
              Out /*recurrent_grad*/>
    recurrence_grad{"recurrence_grad"};

}  // namespace kernels
}  // namespace pd
