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
  const void* scalars[2];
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
  if (own.scalars[0]) {
    math::allow_for(kRule, read<T>(own.scalars[0], 0), read<T>(own.scalars[1], 0), own.factors);
  }
  const int64_t begin = (blockIdx.x - own.first_block) * kUpdatesPerBlock;
  const int64_t first = begin + threadIdx.x,
                left = min(begin + kUpdatesPerBlock, own.count) - first;
  if (left <= 0) return;
  T* arrays[kMaxUpdateArity];
  unrolled<kMaxUpdateArity>([&](int i) { arrays[i] = static_cast<T*>(own.arrays[i]) + first; });
  math::update(kRule, own.factors, arrays, [&](auto step) {
#pragma unroll 4
    for (int64_t i = 0; i < left; i += kBlock) step(i);
  });
}

}  // namespace pd::cuda

#endif
