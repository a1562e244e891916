#include "backend/cpu/simd/norm.h"

#include "backend/cpu/epilogue.h"
#include "backend/cpu/thread_pool.h"
#include "fused/kernels.h"

namespace pd::cpu {
namespace {

using Rows = FunctionRef<void(int64_t begin, int64_t count, float* first, float* second)>;

// Two sums for each column, one after the other in the result. `add_rows` adds a block of rows in
// float, and the blocks are added in double.
Buffer<double> sum_columns(int64_t rows, int64_t columns, Rows add_rows) {
  constexpr int64_t kBlock = 128;
  const int64_t parts = part_count(rows, grain_for(columns)), size = 2 * columns;
  Buffer<double> totals(parts * size);
  parallel_parts(rows, parts, [&](int64_t part, int64_t begin, int64_t end) {
    // On pages of their own: threads slow each other down even on neighbouring cache lines.
    const Buffer<float> block(size + 1024);
    const Buffer<double> total(size + 512, 0);
    for (int64_t row = begin; row < end; row += kBlock) {
      std::fill_n(block.data(), size, 0);
      add_rows(row, std::min(kBlock, end - row), block.data(), block.data() + columns);
      for (int64_t i = 0; i < size; ++i) total[i] += block[i];
    }
    std::copy_n(total.data(), size, &totals[part * size]);
  });
  for (int64_t i = size; i < totals.size(); ++i) totals[i % size] += totals[i];
  return totals;
}

void channel_moments(const Tensor& x, const Tensor& mean, const Tensor& variance) {
  const int64_t channels = x.size(1), rows = x.numel() / channels;
  const float* values = x.data<float>();
  // One pass is accurate when it measures from near the mean; a few rows give that.
  const int64_t samples = std::min<int64_t>(rows, 8);
  const Buffer<float> origin(channels, 0);
  for (int64_t i = 0; i < samples; ++i) {
    const float* row = values + (2 * i + 1) * rows / (2 * samples) * channels;
    for (int64_t c = 0; c < channels; ++c) origin[c] += row[c] / samples;
  }
  const Buffer<double> sums =
      sum_columns(rows, channels, [&](int64_t row, int64_t count, float* sum, float* squares) {
        PD_SIMD(add_moments)(values + row * channels, origin.data(), count, channels, sum, squares);
      });
  for (int64_t c = 0; c < channels; ++c) {
    const double shift = sums[c] / rows;
    mean.data<float>()[c] = origin[c] + shift;
    variance.data<float>()[c] = std::max(sums[channels + c] / rows - shift * shift, 0.0);
  }
}

void batch_norm(const Tensor& x, const Epilogue& epilogue, const Tensor& result) {
  const int64_t channels = x.size(1), step = round_up(ceil_div(2048, channels), 4);
  const Finisher finisher(epilogue, result.data<float>(), channels);
  parallel_for(x.numel() / channels, grain_for(channels), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; row += step) {
      finisher.finish(x.data<float>() + row * channels, result.data<float>() + row * channels,
                      std::min(step, end - row), channels, channels);
    }
  });
}

void batch_norm_grad(const Tensor& grad, const Tensor& x, const Tensor& mean, const Tensor& inv_std,
                     const Tensor& scale, bool has_batch_stats, const Tensor& x_grad,
                     const Tensor& weight_grad, const Tensor& bias_grad) {
  const int64_t channels = x.size(1), rows = x.numel() / channels;
  const float *g = grad.data<float>(), *values = x.data<float>(), *centre = mean.data<float>();
  const Buffer<double> sums =
      sum_columns(rows, channels, [&](int64_t row, int64_t count, float* sum, float* products) {
        PD_SIMD(add_products)(g + row * channels, values + row * channels, centre, count, channels,
                              sum, products);
      });
  // x_grad = grad * scale + (x - mean) * slope + offset; the last two carry the statistics' part.
  const Buffer<float> slope(channels), offset(channels);
  for (int64_t c = 0; c < channels; ++c) {
    const double inverse = inv_std.data<float>()[c];
    const double share = has_batch_stats ? -scale.data<float>()[c] / static_cast<double>(rows) : 0;
    bias_grad.data<float>()[c] = sums[c];
    weight_grad.data<float>()[c] = sums[channels + c] * inverse;
    slope[c] = share * sums[channels + c] * inverse * inverse;
    offset[c] = share * sums[c];
  }
  if (!x_grad) return;
  parallel_for(rows, grain_for(channels), [&](int64_t begin, int64_t end) {
    const int64_t start = begin * channels;
    PD_SIMD(mix_columns)(g + start, scale.data<float>(), values + start, centre, slope.data(),
                         offset.data(), end - begin, channels, x_grad.data<float>() + start);
  });
}

void layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon,
                bool is_centred, const Tensor& result, const Tensor& moments) {
  const int64_t length = x.size(1);
  parallel_for(x.size(0), grain_for(2 * length), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      PD_SIMD(normalize_row)(x.data<float>() + row * length, weight.data_or_null<float>(),
                             bias.data_or_null<float>(), epsilon, is_centred, length,
                             result.data<float>() + row * length, moments.data<float>() + 2 * row);
    }
  });
}

void layer_norm_grad(const Tensor& grad, const Tensor& x, const Tensor& weight,
                     const Tensor& moments, bool is_centred, const Tensor& x_grad,
                     const Tensor& weight_grad, const Tensor& bias_grad) {
  const int64_t length = x.size(1);
  const Buffer<double> sums = sum_columns(
      x.size(0), length, [&](int64_t first, int64_t count, float* sum, float* products) {
        for (int64_t row = first; row < first + count; ++row) {
          PD_SIMD(normalize_row_grad)(grad.data<float>() + row * length,
                                      x.data<float>() + row * length, weight.data_or_null<float>(),
                                      moments.data<float>() + 2 * row, is_centred, length,
                                      x_grad.data<float>() + row * length, sum, products);
        }
      });
  std::copy_n(sums.data(), length, bias_grad.data<float>());
  std::copy_n(sums.data() + length, length, weight_grad.data<float>());
}

PD_PROVIDE(CPU, channel_moments);
PD_PROVIDE(CPU, batch_norm);
PD_PROVIDE(CPU, batch_norm_grad);
PD_PROVIDE(CPU, layer_norm);
PD_PROVIDE(CPU, layer_norm_grad);

}  // namespace
}  // namespace pd::cpu
