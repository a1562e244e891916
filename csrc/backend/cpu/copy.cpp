#include "backend/cpu/copy.h"

#include "backend/cpu/buffer.h"
#include "backend/cpu/convert.h"
#include "backend/cpu/simd/transpose.h"
#include "backend/cpu/strided_loop.h"
#include "backend/cpu/thread_pool.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

// The loop's axis along which the source is dense, if the copy is a transposition; else 0.
int transposed_axis(const StridedLoop& loop, int64_t element_size) {
  if (loop.step(0) != element_size || loop.step(1) == element_size || loop.step(1) == 0) return 0;
  const Dims& strides = loop.strides(1);
  const int64_t* found = std::find(strides.begin(), strides.end(), element_size);
  return found == strides.end() ? 0 : static_cast<int>(found - strides.begin());
}

// In tiles, so that both sides use whole cache lines. T only gives the size of an element.
template <class T>
void transpose(const StridedLoop& loop, int axis, const Tensor& source, const Tensor& target) {
  const auto other_axes = [axis](Dims dims) {
    dims.erase(axis);
    return dims.from(1);
  };
  const Dims batch = other_axes(loop.shape());
  const Buffer<int64_t> to = offsets_of(batch, other_axes(loop.strides(0)));
  const Buffer<int64_t> from = offsets_of(batch, other_axes(loop.strides(1)));
  const int64_t rows = loop.shape()[0], columns = loop.shape()[axis];
  constexpr int64_t kSize = sizeof(T);
  const int64_t from_stride = loop.step(1) / kSize, to_stride = loop.strides(0)[axis] / kSize;
  constexpr int64_t kSide = 64;
  const int64_t height = kSide * (kSide / std::min(columns, kSide)),
                width = kSide * (kSide / std::min(rows, kSide));
  const int64_t down = ceil_div(rows, height), across = ceil_div(columns, width);
  const int64_t grain = grain_for(std::min(rows, height) * std::min(columns, width));
  parallel_for(to.size() * down * across, grain, [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t matrix = tile / (down * across);
      const int64_t row = tile % down * height, column = tile / down % across * width;
      PD_SIMD(transpose, T)(
          source.data<T>() + from[matrix] / kSize + row * from_stride + column, from_stride,
          target.data<T>() + to[matrix] / kSize + column * to_stride + row, to_stride,
          std::min(height, rows - row), std::min(width, columns - column));
    }
  });
}

}  // namespace

void copy(const Tensor& source, const Tensor& target) {
  if (target.numel() == 0) return;
  const StridedLoop loop(target, {&source, 1});
  const int64_t size = size_of(target.dtype());
  if (source.dtype() == target.dtype() && (size == 4 || size == 8)) {
    if (const int axis = transposed_axis(loop, size)) {
      return (size == 4 ? transpose<float> : transpose<double>)(loop, axis, source, target);
    }
  }
  const Converter convert = converter(source.dtype(), target.dtype());
  parallel_for(target.numel(), 2 * kGrain, [&](int64_t begin, int64_t end) {
    loop.for_each_block(begin, end, 1024, [&](std::byte* const* at, int64_t length, int64_t rows) {
      convert_patch(convert, {at[1], loop.step(1), loop.row_step(1)},
                    {at[0], loop.step(0), loop.row_step(0)}, length, rows);
    });
  });
}

PD_PROVIDE(CPU, copy);

}  // namespace pd::cpu
