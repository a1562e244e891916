#include "backend/cuda/device/gather.h"

#include <bit>

#include "backend/cuda/faults.h"
#include "backend/cuda/map.h"
#include "backend/cuda/scan.h"
#include "ops/kernels.h"

namespace pd::cuda {
namespace {

// The offset that the indices pick by these strides, and then a flag that one was out of range.
Tensor locate(const Tensor& x, int axis, TensorSpan indices, ErrorKind refusal,
              const Dims& strides) {
  const Device device = x.device();
  const int64_t count = indices[0].numel();
  const Tensor picked = Tensor::empty({count + 1}, DType::Int64, device);
  clear(picked);
  for (int i = 0; i < std::ssize(indices); ++i) {
    const Tensor& given = indices[i];
    const Tensor index = walk_over(given.shape(), given.strides()) ? given : dense_copy(given);
    const int64_t size = x.size(axis + i);
    const auto refuse = [=](int64_t position, double) {
      wrap_index(position, size, axis + i, refusal);
    };
    launch(
        device, {"gather", "locate"}, grid_for(count),
        LocateArguments{address<int64_t>(index), *walk_over(index.shape(), index.strides()), count,
                        size, strides[i], address<int64_t>(picked), watch(device, refuse)});
  }
  return picked;
}

// Absent if `whole` has too many axes that cannot be joined.
std::optional<SelectionArguments> select(const Tensor& whole, int axis, TensorSpan indices,
                                         const Tensor& selection) {
  const int end = axis + static_cast<int>(indices.size());
  const Dims inner_shape = whole.shape().from(end);
  const auto outer = walk_over(whole.shape().first(axis), whole.strides().first(axis));
  const auto inner = walk_over(inner_shape, whole.strides().from(end));
  if (!outer || !inner) return std::nullopt;
  return SelectionArguments{address(whole),     address(selection),    nullptr, selection.numel(),
                            indices[0].numel(), inner_shape.product(), *outer,  *inner};
}

// For kernels that only move elements.
DType dtype_of_size(DType dtype) {
  constexpr DType kBySize[] = {DType::UInt8, DType::Int16, DType::Int32, DType::Int64,
                               DType::Complex128};
  return kBySize[std::countr_zero(static_cast<unsigned>(size_of(dtype)))];
}

void gather(const Tensor& x, int axis, TensorSpan indices, ErrorKind refusal,
            const Tensor& result) {
  std::optional<SelectionArguments> a = select(x, axis, indices, result);
  if (!a) return gather(dense_copy(x), axis, indices, refusal, result);
  const Tensor picked = locate(x, axis, indices, refusal, x.strides().from(axis));
  a->picked = address<int64_t>(picked);
  int width =
      a->inner.rank == 1 && a->inner.strides[0] == 1 ? pack_width(a->width, {x, result}) : 1;
  for (int64_t stride : x.strides().first(axis + indices.size()))
    width = stride % width ? 1 : width;
  launch(x.device(), {"gather", instance("gather", dtype_of_size(x.dtype()), width)},
         grid_for(a->total / width), *a);
}

void scatter(Combine combine, const Tensor& values, int axis, TensorSpan indices, ErrorKind refusal,
             const Tensor& target) {
  const bool assigns = combine == Combine::Assign;
  if (!assigns && is_complex(target.dtype())) {
    return gpu::run_on_copies(
        *kernels::scatter.keep(combine, values, axis, indices, refusal, target), false);
  }
  std::optional<SelectionArguments> a = select(target, axis, indices, values);
  if (!a) {
    const Tensor copy = dense_copy(target);
    scatter(combine, values, axis, indices, refusal, copy);
    return copy_within(copy, target);
  }
  const Device device = target.device();
  const Tensor picked = locate(target, axis, indices, refusal, target.strides().from(axis));
  a->picked = address<int64_t>(picked);
  Tensor cells, last_writers;
  if (assigns && a->count > 1) {
    const Dims indexed = target.shape().from(axis).first(indices.size());
    cells = locate(target, axis, indices, refusal, row_major_strides(indexed));
    clear(last_writers = Tensor::empty(indexed, DType::Int64, device));
    a->cells = address<int64_t>(cells);
    a->last_writers = address<int64_t>(last_writers);
    launch(device, {"gather", "find_last_writers"}, grid_for(a->count), *a);
  }
  const DType dtype = assigns ? dtype_of_size(target.dtype()) : target.dtype();
  launch(device, {"gather", instance("scatter", dtype, enumerator("Combine", combine))},
         grid_for(a->total), *a);
}

void nonzero(const Tensor& mask, const Tensor& result) {
  if (result.numel() == 0) return;
  const Tensor counts = Tensor::empty({mask.numel()}, DType::Int64, mask.device());
  copy_within(mask.alias({counts.shape(), {1}, mask.offset()}), counts);
  scan(Scan::Sum, counts, {}, 0, counts);
  NonzeroArguments a{address<int64_t>(counts), mask.numel(), result.size(0), mask.ndim()};
  std::ranges::copy(mask.shape(), a.shape);
  a.result = address<int64_t>(result);
  launch(mask.device(), {"gather", "nonzero"}, grid_for(a.count), a);
}

PD_PROVIDE(CUDA, gather);
PD_PROVIDE(CUDA, scatter);
PD_PROVIDE(CUDA, nonzero);

}  // namespace
}  // namespace pd::cuda
