#include "ops/scan.h"

#include <cmath>
#include <limits>

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

// Floats accumulate in double precision, and integers unsigned, so that they wrap around.
template <class T>
using Total = std::conditional_t<std::is_integral_v<T>, uint64_t,
                                 std::conditional_t<std::is_floating_point_v<T>, double, T>>;

double log_add_exp(double a, double b) {
  if (a == b && std::isinf(a)) return a;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// Sets out[at] = step(state, at, position) along every lane, each starting from `start`.
// Neighbouring lanes advance together, so memory is read in order whichever the axis.
template <class Result, class State, class Step>
void for_each_lane(const Tensor& result, int axis, State start, Step step) {
  constexpr int64_t kWidth = 256;
  const int64_t length = result.size(axis), inner = result.shape().from(axis + 1).product();
  const int64_t outer = result.numel() / (length * inner), blocks = ceil_div(inner, kWidth);
  Result* const out = result.data<Result>();
  const int64_t grain = grain_for(length * std::min(inner, kWidth));
  parallel_for(outer * blocks, grain, [=](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t column = task % blocks * kWidth, width = std::min(kWidth, inner - column);
      int64_t at = task / blocks * length * inner + column;
      if (inner == 1) {
        State state = start;
        for (int64_t i = 0; i < length; ++i) out[at + i] = Result(step(state, at + i, i));
        continue;
      }
      State states[kWidth];
      std::fill_n(states, width, start);
      for (int64_t i = 0; i < length; ++i, at += inner) {
        for (int64_t j = 0; j < width; ++j) out[at + j] = Result(step(states[j], at + j, i));
      }
    }
  });
}

template <class T>
void accumulate(Scan kind, const T* x, const T* factors, int axis, const Tensor& result) {
  using A = Total<T>;
  const auto run = [&](A start, auto next) {
    for_each_lane<T>(result, axis, start,
                     [=](A& total, int64_t at, int64_t) { return total = next(total, at); });
  };
  if (kind == Scan::Product) return run(1, [=](A total, int64_t at) { return total * A(x[at]); });
  if (kind == Scan::Sum && !factors) {
    return run(0, [=](A total, int64_t at) { return total + A(x[at]); });
  }
  if (kind == Scan::Sum) {
    return run(0, [=](A total, int64_t at) { return total * A(factors[at]) + A(x[at]); });
  }
  if constexpr (std::is_floating_point_v<T>) {
    run(-std::numeric_limits<double>::infinity(),
        [=](A total, int64_t at) { return log_add_exp(total, x[at]); });
  }
}

template <class T>
void follow_extreme(bool largest, const T* x, int axis, const Tensor& result) {
  struct Best {
    T value;
    int64_t position;
  };
  for_each_lane<int64_t>(result, axis, Best{}, [=](Best& best, int64_t at, int64_t position) {
    const T value = x[at];
    if (position == 0 || value != value || (largest ? value >= best.value : value <= best.value)) {
      best = {value, position};
    }
    return best.position;
  });
}

void scan(Scan kind, const Tensor& x, const Tensor& factors, int axis, const Tensor& result) {
  if (x.numel() == 0) return;
  if (kind >= Scan::ArgMax) {
    return dispatch<float, double, int64_t>(x.dtype(), [&]<class T>() {
      follow_extreme(kind == Scan::ArgMax, x.data<T>(), axis, result);
    });
  }
  dispatch<float, double, int64_t, std::complex<double>>(x.dtype(), [&]<class T>() {
    accumulate<T>(kind, x.data<T>(), factors.data_or_null<T>(), axis, result);
  });
}

PD_PROVIDE(CPU, scan);

}  // namespace
}  // namespace pd::cpu
