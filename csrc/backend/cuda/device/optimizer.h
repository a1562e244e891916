// One launch updates every parameter of one dtype. Each block finds its own in a table.
#pragma once

#include "backend/cuda/device/common.h"
#include "fused/update_rule.h"

namespace pd::cuda {

inline constexpr int64_t kUpdatesPerBlock = 16 * kBlock;

struct Update {
  int64_t first_block, count;
  void* arrays[kMaxUpdateArity];
  UpdateFactors factors;
  const void* powers[2];
};

struct UpdateArguments {
  const Update* updates;
  int count;
  const bool* veto;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "fused/update_math.h"

namespace pd::cuda {

template <class T, UpdateRule kRule>
void update(const UpdateArguments& a) {
  if (a.veto && *a.veto) return;
  int low = 0;
  for (int high = a.count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (a.updates[middle].first_block <= blockIdx.x ? low : high) = middle;
  }
  Update own = a.updates[low];
  if (own.powers[0]) {
    own.factors.correct_bias(read<T>(own.powers[0], 0), sqrt(1.0 - read<T>(own.powers[1], 0)));
  }
  const int64_t begin = (blockIdx.x - own.first_block) * kUpdatesPerBlock;
  const int64_t end = min(begin + kUpdatesPerBlock, own.count);
  T* arrays[kMaxUpdateArity];
  unrolled<kMaxUpdateArity>([&](int i) { arrays[i] = static_cast<T*>(own.arrays[i]); });
  math::update(kRule, own.factors, arrays, [&](auto step) {
#pragma unroll 4
    for (int64_t i = begin + threadIdx.x; i < end; i += kBlock) step(i);
  });
}

}  // namespace pd::cuda

#endif
