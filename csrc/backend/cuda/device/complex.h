// Complex arithmetic, for the functors that `map.cpp` lists. The rest run on the host.
#pragma once

#include "ops/scalar_math.h"

namespace pd::cuda {

template <class Part>
struct Complex {
  Part re, im;

  Complex() = default;
  Complex(Part re, Part im = 0) : re(re), im(im) {}

  friend Part real(Complex x) { return x.re; }
  friend Part imag(Complex x) { return x.im; }
  friend Part abs(Complex x) { return math::hypot(x.re, x.im); }
  friend Complex conj(Complex x) { return {x.re, -x.im}; }

  friend bool operator==(Complex x, Complex y) { return x.re == y.re && x.im == y.im; }
  friend Complex operator-(Complex x) { return {-x.re, -x.im}; }
  friend Complex operator+(Complex x, Complex y) { return {x.re + y.re, x.im + y.im}; }
  friend Complex operator-(Complex x, Complex y) { return {x.re - y.re, x.im - y.im}; }

  friend Complex operator*(Complex x, Complex y) {
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  }

  // Smith's method (1962), which does not square the divisor and so overflows much later.
  friend Complex operator/(Complex x, Complex y) {
    if (y == Part{0}) return {x.re / y.re, x.im / y.re};
    if (math::abs(y.re) < math::abs(y.im)) x = {x.im, -x.re}, y = {y.im, -y.re};
    const Part ratio = y.im / y.re, scale = y.re + y.im * ratio;
    return {(x.re + x.im * ratio) / scale, (x.im - x.re * ratio) / scale};
  }
};

}  // namespace pd::cuda
