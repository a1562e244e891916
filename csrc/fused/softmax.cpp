#include "fused/softmax.h"

#include "fused/kernels.h"
#include "fused/support.h"
#include "ops/copy.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/reduce.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor decomposed_softmax(const Tensor& x, bool takes_log) {
  if (x.numel() == 0) return clone(x);
  const Tensor shifted = x - reduce(Reduction::Max, x.alias(), {-1}, true);
  const Tensor powers = fn::exp(shifted), total = sum(powers, {-1}, true);
  return takes_log ? shifted - fn::log(total) : powers / total;
}

Tensor fused_softmax(const Tensor& x, bool takes_log) {
  Tensor result = Tensor::empty(x.shape(), x.dtype(), x.device());
  kernels::softmax(x, takes_log, result);
  if (!needs_grad(x)) return result;
  record(takes_log ? "log_softmax" : "softmax", {x}, {result}, {result}, [=](const GradContext& c) {
    const Tensor &g = c.grad(), &y = c.saved[0];
    if (grad_enabled()) {
      return Tensors{takes_log ? g - fn::exp(y) * sum(g, {-1}, true)
                               : y * (g - sum(g * y, {-1}, true))};
    }
    Tensor grad = Tensor::empty(y.shape(), y.dtype(), y.device());
    kernels::softmax_grad(contiguous(g), y, takes_log, grad);
    return Tensors{grad};
  });
  return result;
}

Tensor softmax_along(const Tensor& x, int64_t axis, bool takes_log) {
  const int at = wrap_axis(axis, x.ndim());
  if (x.ndim() == 0) return view(softmax_along(view(x, {1}), 0, takes_log), {});
  const Tensor rows = dense(move_axis(x, at, -1), kernel_dtype(x));
  const bool fuses = rows.dtype() != DType::Float64;
  const Tensor result =
      move_axis((fuses ? fused_softmax : decomposed_softmax)(rows, takes_log), -1, at);
  return dense(result, x.dtype(), at == 1 ? x.layout() : Layout::RowMajor);
}

Tensor decomposed_cross_entropy(const Tensor& logits, const Tensor& labels, int64_t ignore_index) {
  const Tensor is_counted = fn::not_equal(labels, ignore_index);
  const Tensor column = unsqueeze(fn::where(is_counted, labels, 0), 1);
  return fn::where(is_counted, -squeeze(take_along_axis(log_softmax(logits, 1), column, 1), 1), 0);
}

Tensor fused_cross_entropy(const Tensor& logits, const Tensor& labels, int64_t ignore_index) {
  const Device device = common_device({logits, labels});
  Tensor losses = Tensor::empty(labels.shape(), logits.dtype(), device);
  const Tensor normalizers = Tensor::empty({labels.numel(), 2}, DType::Float32, device);
  kernels::cross_entropy(logits, labels, ignore_index, losses, normalizers);
  if (!needs_grad(logits)) return losses;
  record("cross_entropy", {logits}, {losses}, {logits, labels, normalizers},
         [=](const GradContext& c) {
           const Tensor &logits = c.saved[0], &labels = c.saved[1];
           if (grad_enabled()) {
             return differentiate(
                 [&](const Tensors& in) {
                   return decomposed_cross_entropy(in[0], labels, ignore_index);
                 },
                 c);
           }
           Tensor grad = Tensor::empty(logits.shape(), logits.dtype(), logits.device());
           kernels::cross_entropy_grad(contiguous(c.grad()), logits, labels, ignore_index,
                                       c.saved[2], grad);
           return Tensors{grad};
         });
  return losses;
}

}  // namespace

Tensor softmax(const Tensor& x, int64_t axis) { return softmax_along(x, axis, false); }
Tensor log_softmax(const Tensor& x, int64_t axis) { return softmax_along(x, axis, true); }

Tensor softmax_cross_entropy(const Tensor& logits, const Tensor& labels, int64_t ignore_index) {
  PD_CHECK(logits.ndim() == 2 && labels.shape() == logits.shape().first(1), "labels of shape ",
           labels.shape(), " do not match logits of shape ", logits.shape(), ".");
  PD_CHECK(logits.size(1) > 0, "logits of shape ", logits.shape(), " have no classes.");
  const Tensor ids =
      checked_ids(labels, logits.size(1), ignore_index, "label", ErrorKind::OutOfRange);
  const Tensor x = dense(logits, kernel_dtype(logits));
  const bool fuses = x.dtype() != DType::Float64;
  return cast((fuses ? fused_cross_entropy : decomposed_cross_entropy)(x, ids, ignore_index),
              logits.dtype());
}

}  // namespace pd
