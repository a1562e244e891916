#include "backend/cpu/simd/reduce.h"

#include <optional>

#include "backend/cpu/buffer.h"
#include "backend/cpu/copy.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

using simd::Fold;
using simd::Total;

// Dense memory as [outer, folded, inner].
struct Blocks {
  int64_t outer = 1, folded = 1, inner = 1;
};

// Nothing if `x` has gaps in this order, or the reduced axes are not neighbours.
std::optional<Blocks> blocks_of(const Tensor& x, const Dims& order, const Dims& axes) {
  Blocks blocks;
  int64_t stride = x.numel();
  for (int64_t axis : order) {
    const int64_t size = x.shape()[axis];
    if (size == 1) continue;
    if (x.strides()[axis] != (stride /= size)) return std::nullopt;
    if (axes.contains(axis) && blocks.inner > 1) return std::nullopt;
    (axes.contains(axis) ? blocks.folded : blocks.folded > 1 ? blocks.inner : blocks.outer) *= size;
  }
  return blocks;
}

Fold fold_of(Reduction reduction) {
  constexpr Fold kFolds[] = {Fold::Sum, Fold::Sum, Fold::Prod, Fold::Max, Fold::Min};
  return kFolds[static_cast<int>(reduction)];
}

template <class T>
T finish(Reduction reduction, Total<T> total, int64_t count) {
  if (reduction != Reduction::Mean) return static_cast<T>(total);
  if constexpr (std::is_same_v<T, bool>) {
    return total;
  } else if constexpr (std::is_integral_v<T>) {
    return count ? total / count : 0;
  } else {
    return static_cast<T>(total / static_cast<double>(count));
  }
}

// Long axes are cut into pieces whose size does not depend on the thread count, so neither does
// the result.
template <class T>
void fold_blocks(Reduction reduction, const T* x, Blocks blocks, T* result) {
  const auto [outer, folded, inner] = blocks;
  const Fold fold = fold_of(reduction);
  const int64_t width = std::min<int64_t>(inner, simd::kMaxFoldWidth);
  const int64_t strips = ceil_div(inner, width);
  const int64_t height = std::max<int64_t>(kGrain / width, 256);
  const int64_t pieces = ceil_div(folded, height);
  const Buffer<Total<T>> partial(pieces > 1 ? outer * pieces * inner : 0);
  const int64_t grain = grain_for(std::min(height, folded) * width);
  parallel_for(outer * pieces * strips, grain, [&](int64_t begin, int64_t end) {
    Total<T> totals[simd::kMaxFoldWidth];
    for (int64_t task = begin; task < end; ++task) {
      const int64_t column = task % strips * width, piece = task / strips;
      const int64_t block = piece / pieces, row = piece % pieces * height;
      const int64_t columns = std::min(width, inner - column);
      PD_SIMD(fold_rows, T)(fold, x + (block * folded + row) * inner + column,
                            std::min(height, folded - row), inner, columns,
                            pieces > 1 ? &partial[piece * inner + column] : totals);
      for (int64_t i = 0; i < columns && pieces == 1; ++i) {
        result[block * inner + column + i] = finish<T>(reduction, totals[i], folded);
      }
    }
  });
  if (pieces == 1) return;
  Total<T> totals[simd::kMaxFoldWidth];
  for (int64_t task = 0; task < outer * strips; ++task) {
    const int64_t block = task / strips, column = task % strips * width;
    const int64_t columns = std::min(width, inner - column);
    PD_SIMD(fold_rows, Total<T>)(fold, &partial[block * pieces * inner + column], pieces, inner,
                                 columns, totals);
    for (int64_t i = 0; i < columns; ++i) {
      result[block * inner + column + i] = finish<T>(reduction, totals[i], folded);
    }
  }
}

void fold_tensor(Reduction reduction, const Tensor& x, Blocks blocks, const Tensor& result) {
  const auto run = [&]<class T>() {
    if (x.numel() > 0) return fold_blocks(reduction, x.data<T>(), blocks, result.data<T>());
    const T identity = finish<T>(reduction, reduction == Reduction::Prod ? 1 : 0, 0);
    std::fill_n(result.data<T>(), result.numel(), identity);
  };
  if (is_complex(x.dtype())) return run.operator()<simd::Complex>();
  dispatch<float, double, int64_t, bool>(x.dtype(), run);
}

void reduce(Reduction reduction, const Tensor& x, const Dims& axes, const Tensor& result) {
  if (x.numel() == 0) return fold_tensor(reduction, x, {}, result);
  Dims order = all_axes(x.ndim());
  if (x.is_contiguous()) {
    if (const auto blocks = blocks_of(x, order, axes))
      return fold_tensor(reduction, x, *blocks, result);
  }
  Dims kept, kept_shape;
  for (int64_t axis : order) {
    if (!axes.contains(axis)) kept.push_back(axis);
    kept_shape.push_back(axes.contains(axis) ? 1 : x.shape()[axis]);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](int64_t a, int64_t b) { return x.strides()[a] > x.strides()[b]; });
  if (const auto blocks = blocks_of(x, order, axes)) {
    // The totals come out in x's memory order.
    const Geometry target = permuted({kept_shape, row_major_strides(kept_shape)}, order);
    const Tensor totals = Tensor::empty(target.shape, x.dtype());
    fold_tensor(reduction, x, *blocks, totals);
    return copy(totals, result.alias(target));
  }
  const Tensor source = x.alias(permuted(x.geometry(), join(kept, axes)));
  const Tensor rows = Tensor::empty(source.shape(), x.dtype());
  copy(source, rows);
  fold_tensor(reduction, rows, {result.numel(), x.numel() / result.numel()}, result);
}

void arg_reduce(Reduction reduction, const Tensor& x, const Tensor& result) {
  const int64_t length = x.size(-1);
  dispatch<float, double, int64_t, bool>(x.dtype(), [&]<class T>() {
    parallel_for(result.numel(), grain_for(length), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T* row = x.data<T>() + i * length;
        Total<T> best;
        PD_SIMD(fold_rows, T)(fold_of(reduction), row, length, 1, 1, &best);
        const auto is_best = [best](T value) { return value == best || value != value; };
        result.data<int64_t>()[i] = std::find_if(row, row + length - 1, is_best) - row;
      }
    });
  });
}

PD_PROVIDE(CPU, reduce);
PD_PROVIDE(CPU, arg_reduce);

}  // namespace
}  // namespace pd::cpu
