// The one elementwise kernel: copies, functors, chains of them and epilogues.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

// How an operand is read along the fastest axis.
enum class Access {
  Number,     // It is among the arguments.
  Repeated,   // One element serves a whole pack.
  Streaming,  // A pack of its own.
};

struct MapOperand {
  const void* data;
  int64_t strides[kMaxAxes];
  int64_t number[2];  // The bytes of a host scalar.
};

// The host fills the largest of these; a smaller one is its beginning.
template <int kOperands>
struct MapArguments {
  void* result;
  int64_t packs;
  Walk walk;  // Of the result, in packs.
  MapOperand operands[kOperands];
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "ops/formula.h"

namespace pd::cuda {

// Slots hold the operands, and then the result of each link.
template <Functor kFunctor, int kX, int kY, int kZ>
struct Link {
  template <class T>
  static T of(const T* slots) {
    return math::Formula<kFunctor>::of(slots[kX], slots[kY], slots[kZ]);
  }
};

template <class... Links>
struct Chain {
  template <class T, class... Rest>
  static T of(T first, Rest... rest) {
    T slots[1 + sizeof...(Rest) + sizeof...(Links)] = {first, rest...};
    int last = sizeof...(Rest);
    ((slots[last + 1] = Links::of(slots), ++last), ...);
    return slots[last];
  }
};

template <int kNumber, class Stored, Access kAccess>
struct Source {
  template <class T, int kWidth>
  static Pack<T, kWidth> fetch(const MapOperand* operands, const int64_t* offsets) {
    const MapOperand& operand = operands[kNumber];
    if constexpr (kAccess == Access::Streaming) {
      return load<Stored, kWidth, T>(operand.data, offsets[kNumber]);
    } else {
      const Stored value = kAccess == Access::Number
                               ? *reinterpret_cast<const Stored*>(operand.number)
                               : static_cast<const Stored*>(operand.data)[offsets[kNumber]];
      Pack<T, kWidth> values;
      unrolled<kWidth>([&](int i) { values[i] = convert<T>(value); });
      return values;
    }
  }
};

template <class Result, class T, int kWidth, bool kIsFlat, class Formula, class... Sources>
void map(const MapArguments<sizeof...(Sources)>& a) {
  constexpr int kOperands = sizeof...(Sources);
  for_each(a.packs, [&](int64_t number) {
    int64_t to = 0, from[kOperands] = {};
    const auto advance = [&](int axis, int64_t position) {
      to += position * a.walk.strides[axis];
      unrolled<kOperands>([&](int i) { from[i] += position * a.operands[i].strides[axis]; });
    };
    const int last = kIsFlat ? 0 : a.walk.rank - 1;
#pragma unroll 1
    for (int axis = 0; axis < last; ++axis) {
      advance(axis, number % a.walk.sizes[axis]);
      number /= a.walk.sizes[axis];
    }
    advance(last, number);
    [&](const auto&... packs) {
      store<Result, kWidth>(a.result, to, [&](int i) { return Formula::of(packs[i]...); });
    }(Sources::template fetch<T, kWidth>(a.operands, from)...);
  });
}

}  // namespace pd::cuda

#endif
