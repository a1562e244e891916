// Scalar functions that are too long to vectorise, computed in double precision. Like
// scalar_math.h, this uses no standard headers.
#pragma once

#include "ops/scalar_math.h"

namespace pd::PD_ISA::math {

inline constexpr double kEpsilon = 0x1p-53;

// Wraps around for the lowest integer, which has no magnitude.
template <Integer T>
inline T gcd(T x, T y) {
  while (y != 0) {
    const T rest = fmod(x, y);
    x = y;
    y = rest;
  }
  return abs(x);
}

template <Integer T>
inline T lcm(T x, T y) {
  return abs(trunc_divide(x, gcd(x, y)) * y);
}

// The e for which x / 2^e has a magnitude in [0.5, 1), or 0 if there is none.
inline double binary_exponent(double x) { return x != 0 && x - x == 0 ? PD_LIBM(logb)(x) + 1 : 0; }

// Winitzki's closed form, good to three digits, refined by Halley's method.
PD_LONG double erfinv(double y) {
  const double a = abs(y);
  if (!(a < 1)) return a == 1 ? y * kInfinity : kNaN;
  constexpr double kFit = 0.147, kHalfSqrtPi = 0.88622692545275801365;
  const double log_gap = log1p(-a) + log1p(a);
  const double middle = 2 / (kPi * kFit) + log_gap / 2;
  double x = a < 0.01 ? a * kHalfSqrtPi : sqrt(sqrt(middle * middle - log_gap / kFit) - middle);
  for (int round = 0; round < 3; ++round) {
    const double excess = a < 0.5 ? erf(x) - a : (1 - a) - PD_LIBM(erfc)(x);
    const double step = excess * kHalfSqrtPi * exp(x * x);
    x -= step / (1 + x * step);
  }
  return copysign(x, y);
}

// The n-th derivative of sin(pi x) / (pi x).
PD_LONG double sinc_derivative(double x, double order) {
  if (isinf(x)) return 0;
  const int n = static_cast<int>(order);
  const double t = kPi * x;
  double result = 0;
  if (abs(t) < n || t == 0) {
    // Taylor's series, since near zero the recurrence below would cancel.
    double power = 1;  // t^j / j!
    for (int j = 0; j < 24 + 3 * n; power *= t / ++j) {
      if ((j + n) % 2 == 0) result += ((j + n) % 4 ? -power : power) / (j + n + 1);
    }
  } else {
    // Taking out whole half-turns first makes the zeros exact.
    const double turns = rint(x), sign = fmod(turns, 2.0) == 0 ? 1 : -1;
    const double rest = kPi * (x - turns);
    for (int k = 0; k <= n; ++k) {
      const double wave = (k % 4 < 2 ? sign : -sign) * (k % 2 ? cos(rest) : sin(rest));
      result = (wave - k * result) / t;
    }
  }
  return n ? result * pow(kPi, order) : result + 0.0;
}

// exp(-|x|) I_n(x), for a small whole n of either sign.
PD_LONG double scaled_bessel_i(double x, double order) {
  const int n = static_cast<int>(abs(order));
  const double a = abs(x);
  double term = 1, sum = 0;
  if (a < 20 + n * n) {
    for (int k = 1; k <= n; ++k) term *= a / (2 * k);
    for (int k = 1; term > kEpsilon * sum; ++k) {
      sum += term;
      term *= a * a / (4.0 * k * (k + n));
    }
    sum *= exp(-a);
  } else {
    // Hankel's expansion diverges in the end, but from here on it reaches full precision first.
    for (int k = 1; abs(term) > kEpsilon && k < 40; ++k) {
      sum += term;
      term *= ((2 * k - 1) * (2 * k - 1) - 4.0 * n * n) / (8 * k * a);
    }
    sum /= sqrt(2 * kPi * a);
  }
  return n % 2 ? copysign(sum, x) : sum;
}

inline double bessel_i(double x, double order) {
  const double scaled = scaled_bessel_i(x, order);
  if (isinf(x)) return copysign(x, scaled);
  // In two steps, since exp(|x|) overflows before the result does.
  const double root = exp(abs(x) / 2);
  return scaled * root * root;
}

// The shares of the gamma distribution of shape a below and above x. The smaller is accurate.
struct GammaTails {
  double lower, upper;
};

PD_LONG GammaTails gamma_tails(double a, double x) {
  if (!(a >= 0 && x >= 0) || (isinf(a) && isinf(x))) return {kNaN, kNaN};
  if (x == 0 || isinf(a)) return {0, 1};
  if (a == 0 || isinf(x)) return {1, 0};
  if (a > 1e6) {
    // Wilson and Hilferty's normal approximation is by now better than the rounding of lgamma.
    const double z = (PD_LIBM(cbrt)(x / a) - 1 + 1 / (9 * a)) * sqrt(4.5 * a);
    return {PD_LIBM(erfc)(-z) / 2, PD_LIBM(erfc)(z) / 2};
  }
  constexpr int kMaxTerms = 20000;  // Either expansion needs about 9 sqrt(a) at most.
  const double front = exp(a * log(x) - x - lgamma(a + 1));
  if (x < a + 1) {
    double term = 1, sum = 1;
    for (int k = 1; term > kEpsilon * sum && k < kMaxTerms; ++k) sum += term *= x / (a + k);
    const double lower = clip(front * sum, 0.0, 1.0);
    return {lower, 1 - lower};
  }
  // Legendre's continued fraction, as the sum of the differences between its convergents.
  double ratio = 1 / (x + 1 - a), change = ratio, fraction = ratio;
  for (int k = 1; abs(change) > kEpsilon * fraction && k < kMaxTerms; ++k) {
    const double pull = k * (k - a) * ratio;
    ratio = 1 / (x + 2 * k + 1 - a - pull);
    fraction += change *= pull * ratio;
  }
  const double upper = a * front * fraction;
  return {1 - upper, upper};
}

}  // namespace pd::PD_ISA::math
