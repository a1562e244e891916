#include "backend/cuda/device/softmax.h"

#include "backend/cuda/launch.h"
#include "fused/kernels.h"

namespace pd::cuda {
namespace {

void softmax(const Tensor& x, bool takes_log, const Tensor& result) {
  const RowPlan plan{x, result};
  plan.launch("softmax", "softmax",
              SoftmaxArguments{plan.rows, address(x), nullptr, address(result)}, takes_log);
}

void softmax_grad(const Tensor& grad, const Tensor& y, bool takes_log, const Tensor& result) {
  const RowPlan plan{y, grad, result};
  plan.launch("softmax", "softmax_grad",
              SoftmaxArguments{plan.rows, address(y), address(grad), address(result)}, takes_log);
}

void cross_entropy(const Tensor& logits, const Tensor& labels, int64_t ignored,
                   const Tensor& losses, const Tensor& normalizers) {
  const RowPlan plan{logits};
  plan.launch("softmax", "cross_entropy",
              CrossEntropyArguments{plan.rows, address(logits), nullptr, address<int64_t>(labels),
                                    ignored, address<float>(normalizers), address(losses)});
}

void cross_entropy_grad(const Tensor& grad, const Tensor& logits, const Tensor& labels,
                        int64_t ignored, const Tensor& normalizers, const Tensor& result) {
  const RowPlan plan{logits, result};
  plan.launch(
      "softmax", "cross_entropy_grad",
      CrossEntropyArguments{plan.rows, address(logits), address(grad), address<int64_t>(labels),
                            ignored, address<float>(normalizers), address(result)});
}

PD_PROVIDE(CUDA, softmax);
PD_PROVIDE(CUDA, softmax_grad);
PD_PROVIDE(CUDA, cross_entropy);
PD_PROVIDE(CUDA, cross_entropy_grad);

}  // namespace
}  // namespace pd::cuda
