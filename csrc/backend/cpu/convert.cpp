#include "backend/cpu/convert.h"

#include <algorithm>
#include <cstring>

#include "backend/cpu/simd/moves.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

// The pairs that real programs convert in bulk. Vectorising them all would only slow the build.
template <class From, class To>
constexpr bool kIsCommon =
    std::is_same_v<From, float> || std::is_same_v<To, float> ||
    (std::is_integral_v<From> && std::is_integral_v<To> && (sizeof(From) >= 4 || sizeof(To) >= 4));

template <class T>
constexpr bool kIsWord = sizeof(T) == 4 || sizeof(T) == 8;
template <class T>
using Word = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

template <class T>
[[gnu::noinline]] void fill(T* to, int64_t count, T value) {
  if constexpr (kIsWord<T>) {
    if (count >= kShortestWideRun) {
      return PD_SIMD(fill, Word<T>)(reinterpret_cast<Word<T>*>(to), count,
                                    std::bit_cast<Word<T>>(value));
    }
  }
  std::fill_n(to, count, value);
}

template <class From, class To>
void convert_dense(const From* source, To* __restrict target, int64_t count) {
  int64_t i = 0;
  if constexpr (std::is_same_v<From, float> && std::is_same_v<To, Float16>) {
    i = PD_SIMD(to_half)(source, reinterpret_cast<uint16_t*>(target), count);
  } else if constexpr (std::is_same_v<From, Float16> && std::is_same_v<To, float>) {
    i = PD_SIMD(from_half)(reinterpret_cast<const uint16_t*>(source), target, count);
  }
  for (; i < count; ++i) target[i] = convert<To>(source[i]);
}

template <class From, class To>
void convert_run(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step,
                 int64_t count) {
  const auto* source = reinterpret_cast<const From*>(from);
  auto* target = reinterpret_cast<To*>(to);
  if (to_step == sizeof(To)) {
    if (from_step == 0) return fill(target, count, convert<To>(*source));
    if constexpr (std::is_same_v<From, To> && kIsWord<To>) {
      if (std::abs(from_step) == sizeof(To) && count >= kShortestWideRun) {
        return PD_SIMD(move, Word<To>)(reinterpret_cast<const Word<To>*>(from),
                                       from_step > 0 ? 1 : -1, reinterpret_cast<Word<To>*>(to),
                                       count);
      }
    }
    if (from_step == sizeof(From)) {
      if constexpr (std::is_same_v<From, To>) {
        std::memcpy(to, from, count * sizeof(To));
        return;
      } else if constexpr (kIsCommon<From, To>) {
        return convert_dense(source, target, count);
      }
    }
  }
  for (; count > 0; --count, from += from_step, to += to_step) {
    *reinterpret_cast<To*>(to) = convert<To>(*reinterpret_cast<const From*>(from));
  }
}

}  // namespace

Converter converter(DType from, DType to) {
  // Compilers vectorise loads of bytes, but not of bools.
  if (from == DType::Bool && to != DType::Bool) from = DType::UInt8;
  return dispatch_all(from, [to]<class From>() {
    return dispatch_all(to, []<class To>() -> Converter { return convert_run<From, To>; });
  });
}

}  // namespace pd::cpu
