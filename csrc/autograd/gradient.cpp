#include "autograd/gradient.h"

#include <atomic>

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/kernels.h"

namespace pd {
namespace {

Node::Output* output_of(const Tensor& x) {
  requires_grad(x);
  const Edge& edge = x.history().edge;
  return edge.node ? &edge.node->outputs[edge.output] : nullptr;
}

void add_in_place(const Tensor& total, const Tensor& grad) {
  const DType dtype = total.dtype();
  if (!is_float(dtype) || may_overlap(total, grad)) return set_value(total, total + grad);
  kernels::map(Functor::add, widened(dtype), Tensors{total, grad}, total);
}

}  // namespace

Tensor get_grad(const Tensor& x) {
  Node::Output* output = output_of(x);
  if (!output) return {};
  if (std::exchange(output->is_cleared, false)) {
    output->grad = zeros(output->shape, output->dtype, output->device);
  }
  return output->grad;
}

void set_grad(const Tensor& x, const Tensor& grad) {
  if (!grad) return clear_grad(x, false);
  PD_CHECK(grad.shape() == x.shape(), "a gradient of shape ", grad.shape(),
           " does not fit a tensor of shape ", x.shape(), ".");
  if (!output_of(x)) {
    set_stop_gradient(x, false);  // Makes the leaf that keeps it.
    set_stop_gradient(x, true);
  }
  const Tensor stored = dense(detach(grad), x.dtype());
  Node::Output& output = *output_of(x);
  output.grad = stored;
  output.is_cleared = false;
}

void update_grad(const Tensor& x, const Tensor& grad) {
  const Node::Output* output = output_of(x);
  const bool is_held = output && output->grad && !output->grad.is_exclusive();
  is_held ? set_value(Tensor(output->grad), grad) : set_grad(x, grad);
}

void clear_grad(const Tensor& x, bool set_to_zero) {
  Node::Output* output = output_of(x);
  if (!output) return;
  if (set_to_zero && output->grad && !output->grad.is_exclusive()) {
    return set_value(Tensor(output->grad), 0);
  }
  output->is_cleared = set_to_zero && (output->grad || output->is_cleared);
  output->grad = {};
}

void retain_grad(const Tensor& x) {
  if (Node::Output* output = output_of(x)) output->keeps_grad = true;
}

int64_t add_hook(const Tensor& x, GradHook hook) {
  static std::atomic<int64_t> hook_count = 0;
  PD_CHECK_AS(PreconditionNotMet, requires_grad(x),
              "cannot register a hook on a tensor that stops gradient.");
  return output_of(x)->hooks.emplace_back(hook_count++, std::move(hook)).first;
}

bool remove_hook(Node& node, int64_t key) {
  for (Node::Output& output : node.outputs) {
    const auto found = std::ranges::find(output.hooks, key, [](auto& hook) { return hook.first; });
    if (found == output.hooks.end()) continue;
    // Freeing a hook runs the host's code, which must find the list in order.
    const GradHook removed = std::exchange(found->second, nullptr);
    output.hooks.erase(found);
    return true;
  }
  return false;
}

void add_gradient(Tensor& total, Tensor grad) {
  if (!total) {
    total = std::move(grad);
    return;
  }
  if (!total.is_exclusive()) std::swap(total, grad);
  if (grad_enabled() || !total.is_exclusive()) {
    total = total + grad;
  } else {
    add_in_place(total, grad);
  }
}

void store_gradient(Node::Output& output, Tensor grad) {
  if (!output.grad && !(grad.is_exclusive() && grad.is_contiguous())) {
    Tensor copy = Tensor::empty(grad.shape(), grad.dtype(), grad.device());
    kernels::copy(grad, copy);
    grad = std::move(copy);
  }
  output.is_cleared = false;
  if (!output.grad) {
    output.grad = grad.alias();
    return;
  }
  // Threads that train one model must not add at the same time, so the host's lock stays held.
  const KeepLocked locked;
  add_in_place(Tensor(output.grad), grad);
}

}  // namespace pd
