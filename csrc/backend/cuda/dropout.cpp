#include "backend/cuda/dropout.h"

#include "backend/cuda/device/dropout.h"
#include "backend/cuda/launch.h"
#include "fused/kernels.h"

namespace pd::cuda {

void drop(const Tensor& x, const Tensor& key, double p, double scale, const Tensor& result) {
  const int width = pack_width(result.numel(), {result, x});
  const int64_t tasks = ceil_div(result.numel(), kDropoutBlock) * kDropoutCounters / width;
  launch(result.device(), {"dropout", instance("dropout", result.dtype(), width)}, grid_for(tasks),
         DropoutArguments{address(x), address(result), address<uint64_t>(key), result.numel(),
                          tasks, dropout_threshold(p), static_cast<float>(p < 1 ? scale : 0)});
}

namespace {

constexpr auto dropout = drop;

PD_PROVIDE(CUDA, dropout);

}  // namespace
}  // namespace pd::cuda
