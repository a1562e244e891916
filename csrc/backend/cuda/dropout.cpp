#include "backend/cuda/device/dropout.h"

#include "backend/cuda/launch.h"
#include "fused/kernels.h"

namespace pd::cuda {
namespace {

void dropout(const Tensor& x, const Tensor& key, double p, double scale, const Tensor& result) {
  const int width = pack_width(x.numel(), {x, result});
  const int64_t tasks = ceil_div(x.numel(), kDropoutBlock) * kDropoutCounters / width;
  launch(x.device(), {"dropout", instance("dropout", x.dtype(), width)}, grid_for(tasks),
         DropoutArguments{address(x), address(result), address<uint64_t>(key), x.numel(), tasks,
                          dropout_threshold(p), static_cast<float>(p < 1 ? scale : 0)});
}

PD_PROVIDE(CUDA, dropout);

}  // namespace
}  // namespace pd::cuda
