#include "backend/cuda/device/optimizer.h"

#include "backend/cuda/launch.h"
#include "backend/cuda/transfer.h"
#include "fused/kernels.h"

namespace pd::cuda {
namespace {

void optimizer_step(UpdateRule rule, TensorSpan tensors, std::span<const UpdateFactors> factors,
                    const Tensor& veto, TensorSpan scalars) {
  if (factors.empty()) return;
  const Device device = tensors[0].device();
  const size_t arity = tensors.size() / factors.size();
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    std::vector<Update> updates;
    int64_t blocks = 0;
    for (size_t i = 0; i < factors.size(); ++i) {
      const TensorSpan own = tensors.subspan(i * arity, arity);
      if (own[0].dtype() != dtype || own[0].numel() == 0) continue;
      Update& update = updates.emplace_back(Update{blocks, own[0].numel(), {}, factors[i]});
      std::ranges::transform(own, update.arrays, address<void>);
      if (!scalars.empty())
        std::ranges::transform(scalars.subspan(2 * i, 2), update.scalars, address<void>);
      blocks += ceil_div(update.count, kUpdatesPerBlock);
    }
    if (updates.empty()) continue;
    const Tensor table = upload(std::as_bytes(std::span(updates)), device);
    launch(device, {"optimizer", instance("update", dtype, enumerator("UpdateRule", rule))},
           {blocks},
           UpdateArguments{address<Update>(table), static_cast<int>(updates.size()),
                           address<bool>(veto)});
  }
}

PD_PROVIDE(CUDA, optimizer_step);

}  // namespace
}  // namespace pd::cuda
