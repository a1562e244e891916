// A few rows of a few vectors, held in registers.
#pragma once

#include <type_traits>

#include "backend/cpu/simd/finish.h"
#include "backend/cpu/simd/vector.h"

namespace pd::simd {
inline namespace PD_ISA {

// `Last` is how the last vector of each row meets memory: Whole or Part.
template <class T, int kRows, int kVectors, class Last>
struct Tile {
  Vector<T> (&values)[kRows][kVectors];
  Last last;

  // Calls body(value, row, vector).
  template <class Body>
  PD_INLINE void for_each(Body body) const {
    PD_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      PD_UNROLL
      for (int i = 0; i < kRows; ++i) body(values[i][j], i, j);
    }
  }

  PD_INLINE Vector<T> load(const T* row, int j) const {
    return j < kVectors - 1 ? Whole{}.load(row + j * kLanes<T>) : last.load(row + j * kLanes<T>);
  }

  // Row i lies at data + offset(i).
  template <class Offset>
  PD_INLINE void add(const T* data, Offset offset) const {
    for_each([&](Vector<T>& x, int i, int j) { x += load(data + offset(i), j); });
  }

  // The tile starts at `column`, which the offsets include.
  template <class Offset>
  PD_INLINE void finish_and_store(const Finish& f, int64_t column, T* data, Offset offset) const {
    if constexpr (std::is_same_v<T, float>) finish(f, column, offset);
    PD_UNROLL
    for (int i = 0; i < kRows; ++i) {
      T* row = data + offset(i);
      PD_UNROLL
      for (int j = 0; j < kVectors - 1; ++j) Whole{}.store(row + j * kLanes<T>, values[i][j]);
      last.store(row + (kVectors - 1) * kLanes<T>, values[i][kVectors - 1]);
    }
  }

 private:
  template <class Offset>
  PD_INLINE void finish(const Finish& f, int64_t column, Offset offset) const {
    if (f.mean) {
      for_each([&](Vector<T>& x, int, int j) {
        x = (x - load(f.mean + column, j)) * load(f.scale + column, j) + load(f.shift + column, j);
      });
    }
    if (f.bias) add(f.bias, [=](int) { return column; });
    if (f.addend) add(f.addend, offset);
    apply(f.before);
    const Vector<T> zero{}, six = zero + 6;
    if (f.rectifier == Rectifier::Relu) {
      for_each([&](Vector<T>& x, int, int) { x = greater(x, zero); });
    } else if (f.rectifier == Rectifier::Relu6) {
      for_each([&](Vector<T>& x, int, int) { x = lesser(six, greater(zero, x)); });
    } else if (f.rectifier == Rectifier::Hardswish) {
      for_each(
          [&](Vector<T>& x, int, int) { x = x * lesser(six, greater(zero, x + 3)) * T(1.0 / 6); });
    } else if (f.rectifier == Rectifier::HardswishGated) {
      for_each([&](Vector<T>& x, int, int) {
        x *= lesser(zero + 1, greater(zero, x * T(1.0 / 6) + T(0.5)));
      });
    } else if (f.gate) {
      const bool has_limit = f.rectifier == Rectifier::Relu6Grad;
      for_each([&](Vector<T>& x, int i, int j) {
        const Vector<T> gate = load(f.gate + offset(i), j);
        x = gate > zero ? x : zero;
        if (has_limit) x = gate < six ? x : zero;
      });
    }
    apply(f.after);
  }

  PD_INLINE void apply(Affine f) const {
    if (f.applies)
      for_each([=](Vector<T>& x, int, int) { x = in_register(x * f.gain) + f.offset; });
  }
};

template <class T, int kRows, int kVectors, class Last>
PD_INLINE Tile<T, kRows, kVectors, Last> tile_of(Vector<T> (&values)[kRows][kVectors], Last last) {
  return {values, last};
}

}  // namespace PD_ISA
}  // namespace pd::simd
