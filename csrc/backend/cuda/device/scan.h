// Scans. Lanes are cut into chunks, and each thread takes one chunk of one lane.
#pragma once

#include "backend/cuda/device/common.h"
#include "ops/modes.h"

namespace pd::cuda {

enum class ScanPhase {
  Total,  // Each chunk's own total goes to `carries`,
  Carry,  // where it is replaced by the total of the chunks before,
  Write,  // from which the chunk is scanned again. With one chunk, this is the only phase.
};

inline constexpr int kScanStateBytes = 16;

struct ScanArguments {
  const void *x, *factors;
  void *result, *carries;
  int64_t outer, length, inner, chunks, chunk_length;
  ScanPhase phase;
};

#ifdef __CUDACC_RTC__

// The run so far. Floats accumulate in double precision, and integers wrap around.
template <class T, Scan kKind, bool kHasFactors>
struct Run {
  using Total = decltype([] {
    if constexpr (math::Integer<T>) {
      return uint64_t{};
    } else {
      return double{};
    }
  }());

  Total total = kKind == Scan::LogSumExp ? -math::kInfinity : kKind == Scan::Product;
  Total factor = 1;  // What the run multiplies an earlier total by.

  static Run of(const ScanArguments& a, int64_t at, int64_t) {
    return {Total(read<T>(a.x, at)), kHasFactors ? Total(read<T>(a.factors, at)) : 1};
  }

  Run then(const Run& next) const {
    if constexpr (kKind == Scan::LogSumExp) return {math::logaddexp(total, next.total)};
    if constexpr (kKind == Scan::Product) return {total * next.total};
    if constexpr (!kHasFactors) return {total + next.total};
    // A product of many factors may overflow where the step-by-step recurrence stays at zero.
    const bool is_spared = total == 0 && next.factor == next.factor;
    return {is_spared ? next.total : total * next.factor + next.total, factor * next.factor};
  }

  void write_to(void* result, int64_t at) const { write<T>(result, at, total); }
};

template <class T, Scan kKind>
  requires(kKind >= Scan::ArgMax)
struct Run<T, kKind, false> {
  T value = 0;
  int64_t position = -1;

  static Run of(const ScanArguments& a, int64_t at, int64_t position) {
    return {read<T>(a.x, at), position};
  }

  Run then(const Run& next) const {
    const bool reaches = kKind == Scan::ArgMax ? next.value >= value : next.value <= value;
    return position < 0 || next.value != next.value || reaches ? next : *this;
  }

  void write_to(void* result, int64_t at) const { write<int64_t>(result, at, position); }
};

template <class T, Scan kKind, bool kHasFactors>
void scan(const ScanArguments& a) {
  using State = Run<T, kKind, kHasFactors>;
  static_assert(sizeof(State) <= kScanStateBytes);
  State* const carries = static_cast<State*>(a.carries);
  const int64_t lanes = a.outer * a.inner;
  if (a.phase == ScanPhase::Carry) {
    return for_each(lanes, [&](int64_t lane) {
      State before;
#pragma unroll 1
      for (int64_t task = lane; task < lanes * a.chunks; task += lanes) {
        const State own = carries[task];
        carries[task] = before;
        before = before.then(own);
      }
    });
  }
  for_each(lanes * a.chunks, [&](int64_t task) {
    const int64_t lane = task % lanes, begin = task / lanes * a.chunk_length;
    const int64_t end = begin + a.chunk_length < a.length ? begin + a.chunk_length : a.length;
    const bool writes = a.phase == ScanPhase::Write;
    State state = writes && begin > 0 ? carries[task] : State();
    int64_t at = (lane / a.inner * a.length + begin) * a.inner + lane % a.inner;
#pragma unroll 1
    for (int64_t position = begin; position < end; ++position, at += a.inner) {
      state = state.then(State::of(a, at, position));
      if (writes) state.write_to(a.result, at);
    }
    if (!writes) carries[task] = state;
  });
}

#endif

}  // namespace pd::cuda
