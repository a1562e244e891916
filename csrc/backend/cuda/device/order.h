// A stable merge sort in which each element finds its own place, and the binary search under it.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

inline constexpr int64_t kFirstSortedRun = 32;

// An element as an integer of the same order, and where in its lane it came from.
struct alignas(16) Ranked {
  uint64_t key;
  int64_t position;
};

struct SortArguments {
  const void* from;
  Ranked* to;
  int64_t count, length;
  int64_t run;  // How long the sorted runs of `from` are.
  bool is_descending;
};

struct SearchArguments {
  const void *sorted, *values;
  int64_t* result;
  int64_t count, length, values_per_lane;
  bool is_right;
};

#ifdef __CUDACC_RTC__

// NaN is the largest, and the two zeros are equal.
template <class T>
uint64_t key_of(T value) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  if constexpr (math::Integer<T>) {
    return static_cast<uint64_t>(int64_t{value}) ^ kSign;
  } else {
    const uint64_t bits = __double_as_longlong(value == 0 ? 0.0 : double{value});
    return value != value ? ~uint64_t{0} : bits & kSign ? ~bits : bits | kSign;
  }
}

// How many of the ascending keys lie below `key` or, if `counts_ties`, not above it.
template <class KeyAt>
int64_t count_before(uint64_t key, bool counts_ties, int64_t length, KeyAt key_at) {
  int64_t low = 0;
  for (int64_t high = length; low < high;) {
    const int64_t middle = (low + high) / 2;
    const uint64_t other = key_at(middle);
    other < key || (counts_ties && other == key) ? low = middle + 1 : high = middle;
  }
  return low;
}

template <class T>
void sort_runs(const SortArguments& a) {
  const auto key_at = [&](int64_t i) {
    return key_of(read<T>(a.from, i)) ^ -uint64_t{a.is_descending};
  };
  for_each(a.count, [&](int64_t i) {
    const int64_t position = i % a.length, first = i - position % kFirstSortedRun;
    const int64_t end = min(first + kFirstSortedRun, i - position + a.length);
    const uint64_t key = key_at(i);
    int64_t place = first;
#pragma unroll 1
    for (int64_t j = first; j < end; ++j) place += j < i ? key_at(j) <= key : key_at(j) < key;
    a.to[place] = {key, position};
  });
}

inline void merge_runs(const SortArguments& a) {
  const auto* const from = static_cast<const Ranked*>(a.from);
  for_each(a.count, [&](int64_t i) {
    const int64_t position = i % a.length, lane = i - position, run = position / a.run;
    const int64_t other = min((run ^ 1) * a.run, a.length), length = min(a.run, a.length - other);
    const Ranked own = from[i];
    const int64_t before = count_before(own.key, run & 1, length,
                                        [&](int64_t j) { return from[lane + other + j].key; });
    a.to[i - (run & 1) * a.run + before] = own;
  });
}

template <class T>
void search(const SearchArguments& a) {
  for_each(a.count, [&](int64_t i) {
    const int64_t lane = i / a.values_per_lane * a.length;
    a.result[i] = count_before(key_of(read<T>(a.values, i)), a.is_right, a.length,
                               [&](int64_t j) { return key_of(read<T>(a.sorted, lane + j)); });
  });
}

#endif

}  // namespace pd::cuda
