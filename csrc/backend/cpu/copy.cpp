#include "backend/cpu/copy.h"

#include "backend/cpu/buffer.h"
#include "backend/cpu/convert.h"
#include "backend/cpu/simd/transpose.h"
#include "backend/cpu/strided_loop.h"
#include "backend/cpu/thread_pool.h"
#include "ops/join.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

// The loop's axis along which the source is dense, if the copy is a transposition; else 0.
int transposed_axis(const StridedLoop& loop, int64_t from_size, int64_t to_size) {
  if (loop.step(0) != to_size || loop.step(1) == from_size || loop.step(1) == 0) return 0;
  const Dims& strides = loop.strides(1);
  const int64_t* found = std::find(strides.begin(), strides.end(), from_size);
  return found == strides.end() ? 0 : static_cast<int>(found - strides.begin());
}

// The source is dense along the columns of a tile, and the target along its rows.
template <class T>
void transpose_tile(Patch from, Patch to, int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(T);
  PD_SIMD(transpose, T)(reinterpret_cast<const T*>(from.start), from.step / kSize,
                        reinterpret_cast<T*>(to.start), to.row_step / kSize, rows, columns);
}

// In tiles, so that both sides use whole cache lines.
void transpose(const StridedLoop& loop, int axis, const Tensor& source, const Tensor& target) {
  const auto other_axes = [axis](Dims dims) {
    dims.erase(axis);
    return dims.from(1);
  };
  const Dims batch = other_axes(loop.shape());
  const Buffer<int64_t> to = offsets_of(batch, other_axes(loop.strides(0)));
  const Buffer<int64_t> from = offsets_of(batch, other_axes(loop.strides(1)));
  const int64_t size = source.dtype() == target.dtype() ? size_of(source.dtype()) : 0;
  const Converter convert = converter(source.dtype(), target.dtype());
  constexpr int64_t kSide = 64;
  const int64_t rows = loop.shape()[0], columns = loop.shape()[axis];
  const int64_t height = kSide * (kSide / std::min(columns, kSide));
  const int64_t width = kSide * (kSide / std::min(rows, kSide));
  const int64_t down = ceil_div(rows, height), across = ceil_div(columns, width);
  const int64_t grain = grain_for(std::min(rows, height) * std::min(columns, width));
  parallel_for(to.size() * down * across, grain, [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t matrix = tile / (down * across);
      const int64_t row = tile % down * height, column = tile / down % across * width;
      const auto patch = [&](std::byte* start, int operand) {
        const int64_t step = loop.step(operand), row_step = loop.strides(operand)[axis];
        return Patch{start + row * step + column * row_step, step, row_step};
      };
      const Patch read = patch(source.bytes() + from[matrix], 1),
                  written = patch(target.bytes() + to[matrix], 0);
      const int64_t length = std::min(height, rows - row),
                    count = std::min(width, columns - column);
      if (size == 4 || size == 8) {
        (size == 4 ? transpose_tile<float> : transpose_tile<double>)(read, written, length, count);
      } else {
        convert_patch(convert, read, written, length, count);
      }
    }
  });
}

// Parts that alternate in memory, as channels do, go a band at a time, so that each cache line of
// the result is written only once.
void concat(TensorSpan parts, int axis, const Tensor& result) {
  constexpr int64_t kBandBytes = 16 << 10;
  if (result.numel() == 0) return;
  const Layout layout = result.layout();
  const int64_t size = size_of(result.dtype());
  const int64_t slice = dense_strides(result.shape(), layout)[axis];
  const int64_t period = result.size(axis) * slice, band = kBandBytes / (period * size);
  const auto is_dense = [layout](const Tensor& part) { return part.is_dense(layout); };
  if (band == 0 || !std::ranges::all_of(parts, is_dense)) return copy_in_turn(parts, axis, result);

  const Converter convert = converter(result.dtype(), result.dtype());
  parallel_for(result.numel() / period, grain_for(period / 2 + 1), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; row += band) {
      std::byte* to = result.bytes() + row * period * size;
      for (const Tensor& part : parts) {
        const int64_t length = part.size(axis) * slice, bytes = length * size;
        if (length == 0) continue;
        convert_patch(convert, {part.bytes() + row * bytes, size, bytes}, {to, size, period * size},
                      length, std::min(band, end - row));
        to += bytes;
      }
    }
  });
}

PD_PROVIDE(CPU, concat);

}  // namespace

void copy(const Tensor& source, const Tensor& target) {
  if (target.numel() == 0) return;
  const StridedLoop loop(target, {&source, 1});
  if (const int axis = transposed_axis(loop, size_of(source.dtype()), size_of(target.dtype()))) {
    return transpose(loop, axis, source, target);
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
