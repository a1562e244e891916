// The gradients that tensors keep, and the hooks on them.
#pragma once

#include "ops/tape.h"

namespace pd {

// Absent if none has arrived.
Tensor get_grad(const Tensor& x);
// An absent gradient removes it.
void set_grad(const Tensor& x, const Tensor& grad);
// The same, but whoever holds the present gradient sees the new values.
void update_grad(const Tensor& x, const Tensor& grad);
void clear_grad(const Tensor& x, bool set_to_zero);
void retain_grad(const Tensor& x);

// Returns the key that removes the hook.
int64_t add_hook(const Tensor& x, GradHook hook);
bool remove_hook(Node& node, int64_t key);

// total += grad, in place where nobody can tell. `total` may be absent.
void add_gradient(Tensor& total, Tensor grad);
// Adds to the gradient that users see, which is row-major and shares memory with no other.
void store_gradient(Node::Output& output, Tensor grad);

}  // namespace pd
