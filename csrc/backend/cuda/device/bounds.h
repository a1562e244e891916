// Checks of values, whose failures are reported at the next wait.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

struct CheckArguments {
  const void* x;
  int64_t count;
  double low, high;
  bool is_forbidden;  // Whether the values must instead stay out of that range.
  bool has_exempt;
  int64_t exempt;
  FaultSite fault;
};

#ifdef __CUDACC_RTC__

template <class T>
void check(const CheckArguments& a) {
  for_each(a.count, [&](int64_t i) {
    const T value = read<T>(a.x, i);
    const bool is_inside = a.low <= value && value <= a.high;
    if (is_inside != a.is_forbidden || (a.has_exempt && value == a.exempt)) return;
    report(a.fault, static_cast<int64_t>(value), value);
  });
}

#endif

}  // namespace pd::cuda
