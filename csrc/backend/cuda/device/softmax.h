// Softmax and cross-entropy.
#pragma once

#include "backend/cuda/device/rows.h"

namespace pd::cuda {

struct SoftmaxArguments {
  Rows rows;
  const void *x, *grad;  // For a gradient, x is the result of the forward pass.
  void* result;
};

struct CrossEntropyArguments {
  Rows rows;
  const void *logits, *grad;
  const int64_t* labels;
  int64_t ignored;
  float* normalizers;  // Each row's largest logit, and the log of its sum below that.
  void* result;

  bool counts(int64_t label) const { return label != ignored && label >= 0 && label < rows.length; }
};

#ifdef __CUDACC_RTC__

template <class T, int kThreads, int kWidth, bool kTakesLog>
void softmax(const SoftmaxArguments& a) {
  const Row<T, kThreads, kWidth> row(a.rows);
  if (row.number >= a.rows.count) return;
  const float peak = row.peak(a.x);
  const float total = row.sum([=](int64_t, float x) { return expf(x - peak); }, a.x);
  const float scale = kTakesLog ? logf(total) : 1 / total;
  row.fill(
      a.result,
      [=](int64_t, float x) { return kTakesLog ? x - peak - scale : expf(x - peak) * scale; }, a.x);
}

template <class T, int kThreads, int kWidth, bool kTakesLog>
void softmax_grad(const SoftmaxArguments& a) {
  const Row<T, kThreads, kWidth> row(a.rows);
  if (row.number >= a.rows.count) return;
  const float total = row.sum(
      [](int64_t, float grad, float y) { return kTakesLog ? grad : grad * y; }, a.grad, a.x);
  const auto slope = [=](int64_t, float grad, float y) {
    return kTakesLog ? grad - expf(y) * total : y * (grad - total);
  };
  row.fill(a.result, slope, a.grad, a.x);
}

template <class T, int kThreads, int kWidth>
void cross_entropy(const CrossEntropyArguments& a) {
  const Row<T, kThreads, kWidth> row(a.rows);
  if (row.number >= a.rows.count) return;
  const float peak = row.peak(a.logits);
  const float log_sum = logf(row.sum([=](int64_t, float x) { return expf(x - peak); }, a.logits));
  if (!row.is_leader()) return;
  a.normalizers[2 * row.number] = peak;
  a.normalizers[2 * row.number + 1] = log_sum;
  const int64_t label = a.labels[row.number];
  write<T>(a.result, row.number,
           a.counts(label) ? peak - read<T>(a.logits, row.start + label) + log_sum : 0.f);
}

template <class T, int kThreads, int kWidth>
void cross_entropy_grad(const CrossEntropyArguments& a) {
  const Row<T, kThreads, kWidth> row(a.rows);
  if (row.number >= a.rows.count) return;
  const int64_t label = a.labels[row.number];
  const float peak = a.normalizers[2 * row.number], log_sum = a.normalizers[2 * row.number + 1];
  const float grad = read<T>(a.grad, row.number);
  const auto slope = [&](int64_t column, float x) {
    return a.counts(label) ? grad * (expf(x - peak - log_sum) - (column == label)) : 0.f;
  };
  row.fill(a.result, slope, a.logits);
}

#endif

}  // namespace pd::cuda
