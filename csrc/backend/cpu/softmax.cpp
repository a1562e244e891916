#include "backend/cpu/simd/softmax.h"

#include "backend/cpu/thread_pool.h"
#include "fused/kernels.h"

namespace pd::cpu {
namespace {

// Calls visit(row, its offset, its length) along the last axis.
template <class Visit>
void for_each_row(const Tensor& x, Visit visit) {
  const int64_t length = x.size(-1);
  if (length == 0) return;
  parallel_for(x.numel() / length, grain_for(4 * length), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) visit(row, row * length, length);
  });
}

void softmax(const Tensor& x, bool takes_log, const Tensor& result) {
  const auto apply = takes_log ? PD_SIMD(log_softmax_row) : PD_SIMD(softmax_row);
  for_each_row(x, [&](int64_t, int64_t at, int64_t length) {
    apply(x.data<float>() + at, length, result.data<float>() + at);
  });
}

void softmax_grad(const Tensor& grad, const Tensor& y, bool takes_log, const Tensor& result) {
  const auto apply = takes_log ? PD_SIMD(log_softmax_row_grad) : PD_SIMD(softmax_row_grad);
  for_each_row(y, [&](int64_t, int64_t at, int64_t length) {
    apply(grad.data<float>() + at, y.data<float>() + at, length, result.data<float>() + at);
  });
}

bool is_counted(int64_t label, int64_t ignore_index, int64_t classes) {
  return label != ignore_index && label >= 0 && label < classes;
}

void cross_entropy(const Tensor& logits, const Tensor& labels, int64_t ignore_index,
                   const Tensor& losses, const Tensor& normalizers) {
  for_each_row(logits, [&](int64_t row, int64_t at, int64_t classes) {
    const float* x = logits.data<float>() + at;
    const int64_t label = labels.data<int64_t>()[row];
    const simd::Normalizer z = PD_SIMD(normalizer_of)(x, classes);
    normalizers.data<simd::Normalizer>()[row] = z;
    losses.data<float>()[row] =
        is_counted(label, ignore_index, classes) ? z.peak - x[label] + z.log_sum : 0;
  });
}

void cross_entropy_grad(const Tensor& grad, const Tensor& logits, const Tensor& labels,
                        int64_t ignore_index, const Tensor& normalizers, const Tensor& result) {
  for_each_row(logits, [&](int64_t row, int64_t at, int64_t classes) {
    float* to = result.data<float>() + at;
    const int64_t label = labels.data<int64_t>()[row];
    if (!is_counted(label, ignore_index, classes)) {
      std::fill_n(to, classes, 0);
      return;
    }
    const float g = grad.data<float>()[row];
    PD_SIMD(scaled_probabilities)(logits.data<float>() + at,
                                  normalizers.data<simd::Normalizer>()[row], g, classes, to);
    to[label] -= g;
  });
}

PD_PROVIDE(CPU, softmax);
PD_PROVIDE(CPU, softmax_grad);
PD_PROVIDE(CPU, cross_entropy);
PD_PROVIDE(CPU, cross_entropy_grad);

}  // namespace
}  // namespace pd::cpu
