// The sums of batch norm, and layer norm. Statistics and parameters are float32.
#pragma once

#include "backend/cuda/device/fold.h"
#include "backend/cuda/device/rows.h"

namespace pd::cuda {

// Two sums for each column of a matrix.
struct ColumnArguments {
  Folding folding;
  Rows rows;
  const void *x, *grad;
  float *first, *second;  // The mean and the variance, or the gradients of the bias and the weight.
  const float* moments;   // For layer norm.
  // For batch norm: x_grad = grad * scale + (x - mean) * slope + offset.
  const float *mean, *inv_std, *scale;
  float *slope, *offset;
};

struct LayerNormArguments {
  Rows rows;
  const void *x, *grad;
  const float *weight, *bias;
  float* moments;  // Each row's mean and 1 / std.
  void* result;
  float epsilon;
  bool is_centred;
};

#ifdef __CUDACC_RTC__

template <int kWidth>
struct ColumnSums {
  using Arguments = ColumnArguments;
  struct State {
    float first[kWidth], second[kWidth];
  };

  ColumnSums(const Arguments& a, int64_t pack) : a(a), column(pack * kWidth) {}

  static State start() { return {}; }

  static State merge(State a, const State& b) {
    unrolled<kWidth>([&](int i) { a.first[i] += b.first[i], a.second[i] += b.second[i]; });
    return a;
  }

  template <class T>
  Pack<float, kWidth> row_of(const void* matrix, int64_t row) const {
    return load<T, kWidth>(matrix, row * a.rows.length + column);
  }

  const Arguments& a;
  const int64_t column;
};

template <class T, int kWidth>
struct ChannelMoments : ColumnSums<kWidth> {
  using Base = ColumnSums<kWidth>;
  using Base::a, Base::column, typename Base::State;

  // One pass is accurate when it measures from near the mean; a few rows give that.
  ChannelMoments(const ColumnArguments& a, int64_t pack) : Base(a, pack) {
    constexpr int kSamples = 8;
    unrolled<kSamples>([&](int sample) {
      const auto x =
          this->template row_of<T>(a.x, (2 * sample + 1) * a.rows.count / (2 * kSamples));
      unrolled<kWidth>([&](int i) { origin[i] += x[i] / kSamples; });
    });
  }

  void add(State& sums, int64_t row) const {
    const auto x = this->template row_of<T>(a.x, row);
    unrolled<kWidth>([&](int i) {
      sums.first[i] += x[i] - origin[i];
      sums.second[i] += (x[i] - origin[i]) * (x[i] - origin[i]);
    });
  }

  void finish(const State& sums) const {
    unrolled<kWidth>([&](int i) {
      const float shift = sums.first[i] / a.rows.count;
      const float variance = sums.second[i] / a.rows.count - shift * shift;
      a.first[column + i] = origin[i] + shift;
      a.second[column + i] = variance < 0 ? 0 : variance;
    });
  }

  float origin[kWidth] = {};
};

template <class T, int kWidth>
struct BatchNormSums : ColumnSums<kWidth> {
  using Base = ColumnSums<kWidth>;
  using Base::a, Base::column, typename Base::State;

  BatchNormSums(const ColumnArguments& a, int64_t pack) : Base(a, pack) {
    unrolled<kWidth>([&](int i) { mean[i] = a.mean[column + i]; });
  }

  void add(State& sums, int64_t row) const {
    const auto grad = this->template row_of<T>(a.grad, row), x = this->template row_of<T>(a.x, row);
    unrolled<kWidth>([&](int i) {
      sums.first[i] += grad[i];
      sums.second[i] += grad[i] * (x[i] - mean[i]);
    });
  }

  void finish(const State& sums) const {
    unrolled<kWidth>([&](int i) {
      const int64_t c = column + i;
      const float inverse = a.inv_std[c], share = -a.scale[c] / a.rows.count;
      a.first[c] = sums.first[i];
      a.second[c] = sums.second[i] * inverse;
      a.slope[c] = share * sums.second[i] * inverse * inverse;
      a.offset[c] = share * sums.first[i];
    });
  }

  float mean[kWidth];
};

template <class T, int kWidth>
struct LayerNormSums : ColumnSums<kWidth> {
  using Base = ColumnSums<kWidth>;
  using Base::a, Base::Base, Base::column, typename Base::State;

  void add(State& sums, int64_t row) const {
    const auto grad = this->template row_of<T>(a.grad, row), x = this->template row_of<T>(a.x, row);
    const float mean = a.moments[2 * row], inv_std = a.moments[2 * row + 1];
    unrolled<kWidth>([&](int i) {
      sums.first[i] += grad[i];
      sums.second[i] += grad[i] * (x[i] - mean) * inv_std;
    });
  }

  void finish(const State& sums) const {
    unrolled<kWidth>([&](int i) {
      a.first[column + i] = sums.first[i];
      a.second[column + i] = sums.second[i];
    });
  }
};

template <class T, int kThreads, int kWidth>
void layer_norm(const LayerNormArguments& a) {
  const Row<T, kThreads, kWidth> row(a.rows);
  if (row.number >= a.rows.count) return;
  const float origin = read<T>(a.x, row.start), length = a.rows.length;
  const auto offset = [=](int64_t, float x) { return x - origin; };
  const float mean = a.is_centred ? origin + row.sum(offset, a.x) / length : 0;
  const auto square = [=](int64_t, float x) { return (x - mean) * (x - mean); };
  const float inv_std = 1 / sqrtf(row.sum(square, a.x) / length + a.epsilon);
  const auto normalized = [&](int64_t column, float x) {
    return (x - mean) * inv_std * (a.weight ? a.weight[column] : 1) + (a.bias ? a.bias[column] : 0);
  };
  row.fill(a.result, normalized, a.x);
  if (!row.is_leader()) return;
  a.moments[2 * row.number] = mean;
  a.moments[2 * row.number + 1] = inv_std;
}

template <class T, int kThreads, int kWidth>
void layer_norm_grad(const LayerNormArguments& a) {
  const Row<T, kThreads, kWidth> row(a.rows);
  if (row.number >= a.rows.count) return;
  const float mean = a.moments[2 * row.number], inv_std = a.moments[2 * row.number + 1];
  const auto weighted = [&](int64_t column, float grad) {
    return a.weight ? grad * a.weight[column] : grad;
  };
  const auto product = [&](int64_t column, float grad, float x) {
    return weighted(column, grad) * (x - mean) * inv_std;
  };
  const float shift = a.is_centred ? row.sum(weighted, a.grad) / a.rows.length : 0;
  const float tilt = row.sum(product, a.grad, a.x) / a.rows.length;
  const auto slope = [&](int64_t column, float grad, float x) {
    return (weighted(column, grad) - shift - (x - mean) * inv_std * tilt) * inv_std;
  };
  row.fill(a.result, slope, a.grad, a.x);
}

#endif

}  // namespace pd::cuda
