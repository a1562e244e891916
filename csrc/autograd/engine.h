// Runs the tape backwards.
#pragma once

#include "ops/tape.h"

namespace pd {

// An absent seed stands for ones. Gradients are added to the leaves, and to retained tensors.
void backward(const Tensors& outputs, const Tensors& seeds, bool retain_graph);

// Whether this thread is within `backward`.
bool is_in_backward();
// From within it: calls `callback` once the outermost pass has stored every gradient.
void after_backward(std::function<void()> callback);

struct GradOptions {
  bool retain_graph = false;
  bool create_graph = false;
  Tensors blocked;  // No gradient flows on through these.
};

// Returns the gradients instead, absent for the inputs that the outputs do not depend on.
Tensors grad(const Tensors& outputs, const Tensors& inputs, const Tensors& seeds,
             const GradOptions& options);

// Called between nodes. The host may raise from it, to honour Ctrl-C.
inline void (*check_interrupt)() = nullptr;

}  // namespace pd
