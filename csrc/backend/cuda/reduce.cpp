#include "backend/cuda/device/reduce.h"

#include "backend/cuda/map.h"
#include "ops/kernels.h"

namespace pd::cuda {
namespace {

// Whether neighbouring results can be summed a pack at a time.
bool reads_packs(const ReduceArguments& a, DType dtype, int width) {
  const auto is_multiple = [=](int64_t stride) { return stride % width == 0; };
  return is_float(dtype) && a.kept.strides[0] == 1 && is_multiple(a.kept.sizes[0]) &&
         is_aligned(a.x, dtype, width) && std::ranges::all_of(a.folded.strides, is_multiple) &&
         std::all_of(a.kept.strides + 1, std::end(a.kept.strides), is_multiple);
}

void reduce(Reduction reduction, const Tensor& x, const Dims& axes, const Tensor& result) {
  if (is_complex(x.dtype())) {
    if (reduction == Reduction::Sum || reduction == Reduction::Mean) {
      return reduce(reduction, parts_of(x), axes, parts_of(result));
    }
    return gpu::run_on_copies(*kernels::reduce.keep(reduction, x, axes, result), false);
  }
  if (result.numel() == 0) return;
  Dims kept_shape = x.shape(), kept_axes, folded_axes;
  for (int64_t axis : axes) kept_shape[axis] = 1;
  for (int64_t axis : axes_by_stride(x))
    (axes.contains(axis) ? folded_axes : kept_axes).push_back(axis);
  const Geometry kept = permuted(x.geometry(), kept_axes),
                 folded = permuted(x.geometry(), folded_axes);
  const Geometry placed = permuted({kept_shape, row_major_strides(kept_shape)}, kept_axes);
  const std::optional<Walk> walks[] = {walk_over(kept.shape, kept.strides),
                                       walk_over(folded.shape, folded.strides),
                                       walk_over(placed.shape, placed.strides)};
  if (!walks[0] || !walks[1] || !walks[2]) {
    std::ranges::sort(kept_axes);
    const Tensor rows = dense_copy(x.alias(permuted(x.geometry(), join(kept_axes, folded_axes))));
    return reduce(reduction, rows, all_axes(x.ndim()).from(kept_axes.size()), result);
  }

  ReduceArguments a{{}, address(x), address(result), *walks[0], *walks[1], *walks[2]};
  a.terms = folded.shape.product();
  const int widest = 16 / size_of(x.dtype()),
            width = reads_packs(a, x.dtype(), widest) ? widest : 1;
  a.folding = {.kept = result.numel() / width, .folded = a.terms};
  a.folding.is_folded_fast =
      result.numel() == 1 || std::abs(a.folded.strides[0]) < std::abs(a.kept.strides[0]);
  const std::string rule = instance("Reduce", x.dtype(), enumerator("Reduction", reduction), width);
  launch_fold(x.device(), {"reduce", rule}, width * size_of(widened(x.dtype())), a.folding);
}

void arg_reduce(Reduction reduction, const Tensor& x, const Tensor& result) {
  const int64_t rows = result.numel(), length = x.size(-1);
  ReduceArguments a{{.kept = rows, .folded = length, .is_folded_fast = true},
                    address(x),
                    address(result),
                    {1, {rows}, {length}}};
  const std::string rule = instance("FindExtreme", x.dtype(), reduction == Reduction::Max);
  launch_fold(x.device(), {"reduce", rule}, 2 * sizeof(int64_t), a.folding);
}

PD_PROVIDE(CUDA, reduce);
PD_PROVIDE(CUDA, arg_reduce);

}  // namespace
}  // namespace pd::cuda
