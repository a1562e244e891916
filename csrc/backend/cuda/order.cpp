#include "backend/cuda/order.h"

#include "backend/cuda/device/order.h"
#include "backend/cuda/map.h"
#include "ops/order.h"

namespace pd::cuda {

void argsort(const Tensor& x, bool is_descending, const Tensor& result) {
  if (result.numel() == 0) return;
  const Device device = x.device();
  const int64_t count = x.numel(), length = x.size(-1);
  const auto ranked = [&] { return Tensor::empty({count, 2}, DType::Int64, device); };
  Tensor sorted = ranked();
  launch(device, {"order", instance("sort_runs", x.dtype())}, grid_for(count),
         SortArguments{address(x), address<Ranked>(sorted), count, length, 1, is_descending});
  for (int64_t run = kFirstSortedRun; run < length; run *= 2) {
    const Tensor runs = std::exchange(sorted, ranked());
    launch(device, {"order", "merge_runs"}, grid_for(count),
           SortArguments{address(runs), address<Ranked>(sorted), count, length, run});
  }
  const int64_t kept = result.size(-1);
  const Dims shape{count / length, kept};
  copy_within(sorted.alias({shape, {2 * length, 2}, 1}),
              result.alias({shape, {kept, 1}, result.offset()}));
}

static void searchsorted(const Tensor& sorted, const Tensor& values, bool is_right,
                         const Tensor& result) {
  const int64_t count = values.numel();
  launch(result.device(), {"order", instance("search", values.dtype())}, grid_for(count),
         SearchArguments{address(sorted), address(values), address<int64_t>(result), count,
                         sorted.size(-1), sorted.ndim() == 1 ? count : values.size(-1), is_right});
}

PD_PROVIDE(CUDA, argsort);
PD_PROVIDE(CUDA, searchsorted);

}  // namespace pd::cuda
