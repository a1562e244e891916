// Reductions over strided axes.
#pragma once

#include "backend/cuda/device/fold.h"
#include "ops/modes.h"

namespace pd::cuda {

struct ReduceArguments {
  Folding folding;
  const void* x;
  void* result;
  Walk kept, folded;
  Walk placed;  // Where the results go, in the order of `kept`.
  int64_t terms;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/combine.h"

namespace pd::cuda {

template <class T, Reduction kReduction, int kWidth>
class Reduce {
 public:
  using Arguments = ReduceArguments;
  using State = Pack<Wide<T>, kWidth>;  // Neighbouring results.

  Reduce(const Arguments& a, int64_t result)
      : a_(a), result_(result * kWidth), first_(a.kept.offset(result_)) {}

  static State start() {
    State state;
    unrolled<kWidth>([&](int i) { state[i] = identity<kCombine, Wide<T>>(); });
    return state;
  }

  static State merge(State a, const State& b) {
    unrolled<kWidth>([&](int i) { a[i] = combined<kCombine>(a[i], b[i]); });
    return a;
  }

  void add(State& state, int64_t position) const {
    state = merge(state, load<T, kWidth>(a_.x, first_ + a_.folded.offset(position)));
  }

  void finish(State state) const {
    const int64_t divisor = math::Integer<Wide<T>> && a_.terms == 0 ? 1 : a_.terms;
    unrolled<kWidth>([&](int i) {
      if constexpr (kReduction == Reduction::Mean) state[i] = state[i] / divisor;
      write<T>(a_.result, a_.placed.offset(result_ + i), state[i]);
    });
  }

 private:
  static constexpr Combine kCombine = kReduction == Reduction::Prod  ? Combine::Multiply
                                      : kReduction == Reduction::Max ? Combine::Max
                                      : kReduction == Reduction::Min ? Combine::Min
                                                                     : Combine::Add;
  const Arguments& a_;
  int64_t result_, first_;
};

// The first position of the extreme, where NaN counts as that.
template <class T, bool kIsLargest>
class FindExtreme {
 public:
  using Arguments = ReduceArguments;
  struct State {
    Wide<T> value;
    int64_t position;
  };

  FindExtreme(const Arguments& a, int64_t result)
      : a_(a), result_(result), first_(a.kept.offset(result)) {}

  static State start() { return {0, -1}; }

  static State merge(const State& a, const State& b) {
    if (a.position < 0 || b.position < 0) return a.position < 0 ? b : a;
    const State early = a.position < b.position ? a : b, late = a.position < b.position ? b : a;
    const bool holds = kIsLargest ? early.value >= late.value : early.value <= late.value;
    return holds || early.value != early.value ? early : late;
  }

  void add(State& state, int64_t position) const {
    state = merge(state, {read<T>(a_.x, first_ + position), position});
  }

  void finish(const State& state) const { write<int64_t>(a_.result, result_, state.position); }

 private:
  const Arguments& a_;
  int64_t result_, first_;
};

}  // namespace pd::cuda

#endif
