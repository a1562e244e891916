// Reading and writing at integer positions. `locate` first turns the indices into offsets.
#pragma once

#include "backend/cuda/device/common.h"
#include "ops/modes.h"

namespace pd::cuda {

// Adds one index tensor's share to `picked`, and sets picked[count] if an index is out of range.
struct LocateArguments {
  const int64_t* index;
  Walk walk;
  int64_t count, size, stride;
  int64_t* picked;
  FaultSite fault;
};

// Element [o, p, i] of the dense selection lies at outer(o) + picked[p] + inner(i).
struct SelectionArguments {
  void *whole, *selection;
  const int64_t* picked;
  int64_t total, count, width;
  Walk outer, inner;
  // For an assignment: each p's number among the positions, and the last p for each of those.
  const int64_t* cells;
  int64_t* last_writers;
};

struct NonzeroArguments {
  const int64_t* running_count;
  int64_t count, rows;
  int rank;
  int64_t shape[64];
  int64_t* result;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/combine.h"

namespace pd::cuda {

inline void locate(const LocateArguments& a) {
  for_each(a.count, [&](int64_t p) {
    const int64_t index = a.index[a.walk.offset(p)];
    if (index >= -a.size && index < a.size) {
      a.picked[p] += (index < 0 ? index + a.size : index) * a.stride;
    } else {
      a.picked[a.count] = 1;
      report(a.fault, index, 0);
    }
  });
}

// Calls body(number in the selection, offset in the whole, p).
template <int kWidth, class Body>
void for_each_selected(const SelectionArguments& a, Body body) {
  for_each(a.total / kWidth, [&](int64_t pack) {
    const int64_t number = pack * kWidth, row = number / a.width, p = row % a.count;
    body(number, a.outer.offset(row / a.count) + a.picked[p] + a.inner.offset(number % a.width), p);
  });
}

// After a bad index the result is zeros, so that later kernels have nothing wild to work with.
template <class T, int kWidth>
void gather(const SelectionArguments& a) {
  const bool is_sound = a.picked[a.count] == 0;
  for_each_selected<kWidth>(a, [&](int64_t number, int64_t offset, int64_t) {
    const auto values = is_sound ? load<T, kWidth, T>(a.whole, offset) : Pack<T, kWidth>{};
    store<T, kWidth>(a.selection, number, [&](int i) { return values[i]; });
  });
}

inline void find_last_writers(const SelectionArguments& a) {
  if (a.picked[a.count] != 0) return;
  for_each(a.count, [&](int64_t p) {
    atomicMax(reinterpret_cast<long long*>(a.last_writers + a.cells[p]), p);
  });
}

// After a bad index nothing is written.
template <class T, Combine kCombine>
void scatter(const SelectionArguments& a) {
  if (a.picked[a.count] != 0) return;
  for_each_selected<1>(a, [&](int64_t number, int64_t offset, int64_t p) {
    T* const target = static_cast<T*>(a.whole) + offset;
    const T value = static_cast<const T*>(a.selection)[number];
    if constexpr (kCombine != Combine::Assign) {
      combine_atomically<kCombine>(target, value);
    } else if (!a.cells || a.last_writers[a.cells[p]] == p) {
      *target = value;
    }
  });
}

inline void nonzero(const NonzeroArguments& a) {
  for_each(a.count, [&](int64_t number) {
    const int64_t row = number > 0 ? a.running_count[number - 1] : 0;
    if (a.running_count[number] == row || row >= a.rows) return;
#pragma unroll 1
    for (int axis = a.rank - 1; axis >= 0; number /= a.shape[axis--]) {
      a.result[row * a.rank + axis] = number % a.shape[axis];
    }
  });
}

}  // namespace pd::cuda

#endif
