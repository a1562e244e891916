#include "backend/cuda/launch.h"

#include <bit>

namespace pd::cuda {
namespace {

// A thread adds at least the first of these many terms, and for accuracy at most the second.
constexpr int64_t kFewestTerms = 16, kMostTerms = 4096;

int64_t power_of_two_above(int64_t count) { return std::bit_ceil(static_cast<uint64_t>(count)); }

// Sets the lanes, and returns the blocks that cover the results.
int64_t share_out(Folding& folding) {
  const int64_t across = folding.is_folded_fast ? 1 : std::min<int64_t>(folding.kept, kWarp);
  folding.lanes =
      std::min(kBlock / power_of_two_above(across), power_of_two_above(folding.folded / 4));
  return ceil_div(folding.kept, kBlock / folding.lanes);
}

}  // namespace

std::string spell(DType dtype) {
  if (is_complex(dtype)) return "Complex<" + spell(real_dtype(dtype)) + ">";
  constexpr const char* kNames[] = {
#define PD_TYPE_NAME(dtype, name, size, kind, type) #type,
      PD_FOR_EACH_DTYPE(PD_TYPE_NAME)
#undef PD_TYPE_NAME
  };
  return kNames[static_cast<int>(dtype)];
}

void queue(Device device, const KernelName& name, Grid grid, const void* arguments) {
  if (grid.blocks == 0) return;
  PD_CHECK(grid.blocks <= INT32_MAX, "the operands are too large for one launch on a GPU.");
  const Stream stream = Stream::current(device);
  void* parameters[] = {const_cast<void*>(arguments)};
  driver().cuLaunchKernel(load_kernel(device, name), grid.blocks, grid.rows, 1, kBlock, 1, 1, 0,
                          stream.handle, parameters, nullptr);
}

void launch_fold(Device device, const KernelName& rule, int64_t state_bytes, Folding& folding) {
  if (folding.kept == 0) return;
  const KernelName name{rule.header, instance("fold", rule.function)};
  const int64_t blocks = share_out(folding), terms = folding.folded / folding.lanes;
  const int64_t to_fill_device = 8 * activate(device).multiprocessors / blocks;
  const int64_t parts = std::clamp<int64_t>(
      std::max(std::min(to_fill_device, terms / kFewestTerms), terms / kMostTerms), 1, 65535);
  const Tensor states = parts > 1 ? scratch(parts * folding.kept * state_bytes, device) : Tensor();
  folding.parts = address(states);
  queue(device, name, {blocks, parts}, &folding);
  if (parts == 1) return;
  folding = {.kept = folding.kept, .folded = parts, .merges_parts = true, .parts = folding.parts};
  queue(device, name, {share_out(folding)}, &folding);
}

RowPlan::RowPlan(std::initializer_list<Tensor> matrices) {
  const Tensor& first = *matrices.begin();
  device = first.device();
  dtype = first.dtype();
  rows = {first.numel() / std::max<int64_t>(first.size(-1), 1), first.size(-1)};
  width = pack_width(rows.length, matrices);
  threads = rows.length / width > 8 * kWarp ? kBlock : kWarp;
}

int pack_width(int64_t length, std::initializer_list<Tensor> tensors) {
  const int width = 16 / size_of(tensors.begin()->dtype());
  const auto fits = [=](const Tensor& x) { return !x || is_aligned(x.bytes(), x.dtype(), width); };
  return length % width == 0 && std::ranges::all_of(tensors, fits) ? width : 1;
}

std::optional<Walk> walk_over(const Dims& shape, const Dims& strides) {
  Walk walk{0, {1}};
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    const int last = walk.rank - 1;
    if (last >= 0 && strides[axis] == walk.sizes[last] * walk.strides[last]) {
      walk.sizes[last] *= shape[axis];
      continue;
    }
    if (walk.rank == kMaxAxes) return std::nullopt;
    walk.sizes[walk.rank] = shape[axis];
    walk.strides[walk.rank++] = strides[axis];
  }
  walk.rank = std::max(walk.rank, 1);
  return walk;
}

Dims axes_by_stride(const Tensor& x) {
  Dims axes = all_axes(x.ndim());
  std::ranges::sort(axes, {},
                    [&](int64_t axis) { return std::pair(-std::abs(x.stride(axis)), axis); });
  return axes;
}

}  // namespace pd::cuda
