// Dropout, with the mask that the CPU makes from the same key.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

// Sixteen counters make four words each, and the words of one counter lie sixteen elements apart.
inline constexpr int kDropoutCounters = 16, kDropoutBlock = 4 * kDropoutCounters;

// An element is kept if its word is at least this.
inline uint32_t dropout_threshold(double p) { return p < 1 ? p * 0x1p32 : ~0u; }

struct DropoutArguments {
  const void* x;  // Null for all ones.
  void* result;
  const uint64_t* key;
  int64_t count, tasks;
  uint32_t threshold;
  float scale;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/philox.h"

namespace pd::cuda {

template <class T, int kWidth>
void dropout(const DropoutArguments& a) {
  for_each(a.tasks, [&](int64_t task) {
    const int64_t counter = task * kWidth;
    const int64_t first = counter / kDropoutCounters * kDropoutBlock + counter % kDropoutCounters;
    Pack<uint32_t, 4> bits[kWidth];
    unrolled<kWidth>([&](int i) { bits[i] = philox(a.key[0], a.key[1], counter + i); });
    unrolled<4>([&](int word) {
      const int64_t at = first + word * kDropoutCounters;
      if (at >= a.count) return;
      const auto keep = [&](auto element) {
        store<T, kWidth>(a.result, at,
                         [&](int i) { return bits[i][word] >= a.threshold ? element(i) : 0.f; });
      };
      if (!a.x) return keep([&](int) { return a.scale; });
      keep([&, x = load<T, kWidth>(a.x, at)](int i) { return x[i] * a.scale; });
    });
  });
}

}  // namespace pd::cuda

#endif
