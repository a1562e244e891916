// The ways to combine two elements, also when other threads write to the same one.
#pragma once

#include "backend/cuda/device/common.h"
#include "ops/modes.h"

namespace pd::cuda {

// NaN is the extreme. On bool, a sum is a disjunction and a product a conjunction.
template <Combine kCombine, class T>
T combined(T a, T b) {
  if constexpr (kCombine == Combine::Add) return a + b;
  if constexpr (kCombine == Combine::Multiply) return a * b;
  if constexpr (kCombine == Combine::Max) return a > b || a != a ? a : b;
  if constexpr (kCombine == Combine::Min) return a < b || a != a ? a : b;
}

template <Combine kCombine, class T>
T identity() {
  constexpr bool kIsMax = kCombine == Combine::Max;
  if constexpr (kCombine == Combine::Add || kCombine == Combine::Multiply) {
    return kCombine == Combine::Multiply;
  } else if constexpr (kAreSame<T, bool>) {
    return !kIsMax;
  } else if constexpr (math::Integer<T>) {
    constexpr int64_t kLargest = ~uint64_t{0} >> 1;
    return kIsMax ? ~kLargest : kLargest;
  } else {
    return kIsMax ? -math::kInfinity : math::kInfinity;
  }
}

// Compares and swaps the whole word that holds the element.
template <Combine kCombine, class Word, class T>
void combine_in_word(T* target, T value) {
  const auto address = reinterpret_cast<uint64_t>(target);
  Word* const word = reinterpret_cast<Word*>(address / sizeof(Word) * sizeof(Word));
  const int shift = address % sizeof(Word) * 8;
  const Word mask = ~Word{0} >> 8 * (sizeof(Word) - sizeof(T)) << shift;
  for (Word seen = *word, expected = ~seen; seen != expected;) {
    expected = seen;
    Word bits = expected >> shift;
    T element;
    memcpy(&element, &bits, sizeof element);
    element = convert<T>(combined<kCombine, Wide<T>>(element, value));
    memcpy(&bits, &element, sizeof element);
    seen = atomicCAS(word, expected, (expected & ~mask) | (bits << shift & mask));
  }
}

template <Combine kCombine, class T>
void combine_atomically(T* target, T value) {
  constexpr bool kAdds = kCombine == Combine::Add;
  if constexpr (kAdds && (kAreSame<T, float> || kAreSame<T, double> || kAreSame<T, int32_t>)) {
    atomicAdd(target, value);
  } else if constexpr (kAdds && kAreSame<T, int64_t>) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target), value);
  } else if constexpr (sizeof(T) == 8) {
    combine_in_word<kCombine, unsigned long long>(target, value);
  } else {
    combine_in_word<kCombine, unsigned>(target, value);
  }
}

}  // namespace pd::cuda
