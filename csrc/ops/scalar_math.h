// The scalar functions that functors are written with. No standard headers, so that every device
// compiles the same text. The common float functions have no branches or calls: loops over them
// vectorise. Each instruction set gets its own copy, in the namespace PD_ISA.
#pragma once

// PD_LONG is for functions that are not worth inlining. PD_LIBM names one of the C library.
#ifdef __CUDACC_RTC__
#define PD_INLINE __forceinline__
#define PD_LONG __noinline__ inline
#define PD_LIBM(name) ::name
#else
#define PD_INLINE [[gnu::always_inline]] inline
#define PD_LONG inline
#define PD_LIBM(name) __builtin_##name
#endif

namespace pd::PD_ISA::math {

template <class T>
concept Integer = requires(T x) { x % x; };
template <class T>
concept Real = !Integer<T> && requires(T x) { x < x; };

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kLn2 = 0.69314718055994530942;
inline constexpr double kLn10 = 2.30258509299404568402;
inline constexpr double kSqrtHalf = 0.70710678118654752440;
inline constexpr double kInfinity = __builtin_bit_cast(double, 0x7ff0ULL << 48);
inline constexpr double kNaN = __builtin_bit_cast(double, 0x7ff8ULL << 48);

// The C library's functions, overloaded.
// clang-format off
#define PD_DOUBLE(name) PD_INLINE double name(double x) { return PD_LIBM(name)(x); }
#define PD_BOTH(name) PD_DOUBLE(name) PD_INLINE float name(float x) { return PD_LIBM(name##f)(x); }
#define PD_ROUNDING(name) PD_BOTH(name) PD_INLINE auto name(Integer auto x) { return x; }
#define PD_PAIR(name)                                                       \
  PD_INLINE float name(float x, float y) { return PD_LIBM(name##f)(x, y); } \
  PD_INLINE double name(double x, double y) { return PD_LIBM(name)(x, y); }

PD_BOTH(sqrt) PD_DOUBLE(sin) PD_DOUBLE(cos) PD_BOTH(tan) PD_BOTH(asin) PD_BOTH(acos) PD_BOTH(atan)
PD_BOTH(sinh) PD_BOTH(cosh) PD_DOUBLE(tanh) PD_BOTH(asinh) PD_BOTH(acosh) PD_BOTH(atanh)
PD_DOUBLE(exp) PD_DOUBLE(expm1) PD_DOUBLE(log) PD_DOUBLE(log1p) PD_BOTH(log2) PD_BOTH(log10)
PD_DOUBLE(erf) PD_BOTH(lgamma)
PD_ROUNDING(floor) PD_ROUNDING(ceil) PD_ROUNDING(trunc) PD_ROUNDING(rint)
PD_PAIR(atan2) PD_PAIR(hypot) PD_PAIR(copysign) PD_PAIR(nextafter) PD_PAIR(fmod) PD_PAIR(pow)

#undef PD_DOUBLE
#undef PD_BOTH
#undef PD_ROUNDING
#undef PD_PAIR

PD_INLINE float abs(float x) { return PD_LIBM(fabsf)(x); }
PD_INLINE double abs(double x) { return PD_LIBM(fabs)(x); }
PD_INLINE auto abs(Integer auto x) { return x < 0 ? -x : x; }

PD_INLINE auto real(auto x) { return x; }
PD_INLINE auto imag(auto x) { return decltype(x)(0); }
PD_INLINE auto conj(auto x) { return x; }

// The host's complex numbers. A GPU has its own, with fewer functions.
#ifndef __CUDACC_RTC__
using Complex = __complex__ double;

#define PD_COMPLEX(name) PD_INLINE Complex name(Complex x) { return __builtin_c##name(x); }
PD_COMPLEX(sqrt) PD_COMPLEX(exp) PD_COMPLEX(log)
PD_COMPLEX(sin) PD_COMPLEX(cos) PD_COMPLEX(tan) PD_COMPLEX(asin) PD_COMPLEX(acos) PD_COMPLEX(atan)
PD_COMPLEX(sinh) PD_COMPLEX(cosh) PD_COMPLEX(tanh) PD_COMPLEX(asinh) PD_COMPLEX(acosh) PD_COMPLEX(atanh)
#undef PD_COMPLEX

PD_INLINE double abs(Complex x) { return __builtin_cabs(x); }
PD_INLINE double real(Complex x) { return __real__ x; }
PD_INLINE double imag(Complex x) { return __imag__ x; }
PD_INLINE Complex conj(Complex x) { return ~x; }
PD_INLINE Complex expm1(Complex x) { return exp(x) - 1.0; }
PD_INLINE Complex log1p(Complex x) { return log(x + 1.0); }
PD_INLINE Complex log2(Complex x) { return log(x) / kLn2; }
PD_INLINE Complex log10(Complex x) { return log(x) / kLn10; }
PD_INLINE Complex pow(Complex x, Complex y) { return y == 0.0 ? 1.0 : __builtin_cpow(x, y); }
#endif
// clang-format on

PD_INLINE bool isinf(Real auto x) { return abs(x) == decltype(x)(kInfinity); }
PD_INLINE bool isinf(Integer auto) { return false; }
PD_INLINE bool is_shift(Integer auto count) { return count >= 0 && count < 8 * int{sizeof count}; }

// NaN stays NaN.
template <class T>
PD_INLINE T clip(T x, T low, T high) {
  const T raised = x < low ? low : x;
  return raised > high ? high : raised;
}

// Coefficients from the constant term up.
template <class T, class... Rest>
PD_INLINE T polynomial(T x, T constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return constant;
  } else {
    return constant + x * polynomial<T>(x, rest...);
  }
}

PD_INLINE int bits_of(float x) { return __builtin_bit_cast(int, x); }
PD_INLINE float from_bits(int bits) { return __builtin_bit_cast(float, bits); }
PD_INLINE float power_of_two(int n) { return from_bits((n + 127) << 23); }

// e^x = 2^n (1 + rest).
struct SplitExponential {
  int n;
  float rest;
};

PD_INLINE SplitExponential split_exponential(float x) {
  constexpr float kRounder = 0x1.8p23f;  // Adding it leaves the nearest integer in the low bits.
  const float shifted = x * float(1 / kLn2) + kRounder;
  const float n = shifted - kRounder;
  // ln 2 in two parts, the first short enough for its product with n to be exact.
  const float r = x - n * 0.693359375f - n * float(kLn2 - 0.693359375);
  const float tail = polynomial(r, 1.f / 2, 1.f / 6, 1.f / 24, 1.f / 120, 1.f / 720, 1.f / 5040);
  return {bits_of(shifted) - bits_of(kRounder), r + r * r * tail};
}

PD_INLINE float exp(float x) {
  const SplitExponential e = split_exponential(clip(x, -104.f, 89.f));
  // In two steps, so that results overflow and fade out where they should.
  return (1 + e.rest) * power_of_two(e.n >> 1) * power_of_two(e.n - (e.n >> 1));
}

// For x from -87 to 88.
PD_INLINE float bounded_expm1(float x) {
  const SplitExponential e = split_exponential(x);
  const float scale = power_of_two(e.n);
  return e.rest * scale + (scale - 1);
}

PD_INLINE float expm1(float x) { return x > 80 ? exp(x) : bounded_expm1(clip(x, -80.f, 80.f)); }

PD_INLINE float log(float x) {
  const bool is_subnormal = x < 0x1p-126f;
  // x = 2^n m, with m within a factor of sqrt(2) of 1, where the series of atanh is short.
  const int distance = bits_of(is_subnormal ? x * 0x1p23f : x) - bits_of(float(kSqrtHalf));
  const float n = float(distance >> 23) - (is_subnormal ? 23.f : 0.f);
  const float f = from_bits((distance & 0x7fffff) + bits_of(float(kSqrtHalf))) - 1;
  const float s = f / (2 + f);
  const float tail = s * s * polynomial(s * s, 2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9);
  const float result = n * float(kLn2) + (f - s * (f - tail));
  const float special = x == 0 ? float(-kInfinity) : x < 0 ? float(kNaN) : x;
  return (x > 0) & (x < float(kInfinity)) ? result : special;
}

PD_INLINE float log1p(float x) {
  // The second term puts back what the sum rounded away.
  const float sum = 1 + x;
  return log(sum) + ((sum > 0) & (sum < 0x1p24f) ? (x - (sum - 1)) / sum : 0.f);
}

PD_INLINE float tanh(float x) {
  const float t = bounded_expm1(2 * clip(abs(x), 0.f, 10.f));
  return copysign(t / (t + 2), x);
}

// An angle in turns, from -1/2 to 1/2. 1 / (2 pi) is cut into pieces whose products with a float
// are exact, so the whole turns drop out without error however large x is.
PD_INLINE double turns(float x) {
  constexpr double kPieces[] = {0x145f306dp-31,  0x19391054p-60, 0x14fe13abp-89, 0x1d1f534dp-118,
                                0x1b81b6c5p-147, 0x5664f10p-176, 0x1c820ff2p-205};
  double sum = 0;
#ifndef __CUDACC_RTC__
#pragma GCC unroll 7
#endif
  for (double piece : kPieces) sum += x * piece - rint(x * piece);
  return sum - rint(sum);
}

// For at most a quarter of a turn either way.
PD_INLINE float sine_of_turns(double turns) {
  const double a = 2 * kPi * turns;
  return a * polynomial(a * a, 1., -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800,
                        1. / 6227020800);
}

PD_INLINE float sin(float x) {
  const double t = turns(x);
  return x == 0 ? x : sine_of_turns(abs(t) > 0.25 ? copysign(0.5, t) - t : t);
}

PD_INLINE float cos(float x) { return sine_of_turns(0.25 - abs(turns(x))); }

PD_INLINE float erf(float x) {
  // A minimax fit of -log(erfc(a)) / a on [0, 4], within 4e-8 of erf in relative terms.
  const float a = clip(abs(x), 0.f, 4.f);
  const float rate =
      polynomial(a, 1.128379207e+00f, 6.366164957e-01f, 1.028144196e-01f, -1.932174447e-02f,
                 2.057583620e-04f, 1.251715203e-03f, -3.809894027e-04f, 4.070639308e-05f);
  return copysign(bounded_expm1(-a * rate), x);
}

// log1p for x from 0 to 1. It has no special cases, which would keep `logaddexp` from vectorising.
PD_INLINE double bounded_log1p(double x) { return log1p(x); }
PD_INLINE float bounded_log1p(float x) {
  const float s = x / (2 + x);
  return s * polynomial(s * s, 2.f, 2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9, 2.f / 11, 2.f / 13);
}

template <Real T>
PD_INLINE T logaddexp(T x, T y) {
  // Equal infinities have no difference.
  return (x > y ? x : y) + bounded_log1p(exp(x == y ? T(0) : -abs(x - y)));
}

template <class T>
PD_INLINE T sigmoid(T x) {
  return T(1) / (T(1) + exp(-x));
}

template <class T>
PD_INLINE T silu_slope(T x) {
  const T gate = sigmoid(x);
  return gate * (T(1) + x * (T(1) - gate));
}

// tanh(softplus(x)) from one exponential. It rounds to 1 long before that overflows.
template <Real T>
PD_INLINE T mish_gate(T x) {
  const T power = exp(x > 20 ? T(20) : x), top = power * (power + 2);
  return top / (top + 2);
}

template <Real T>
PD_INLINE T mish_slope(T x) {
  const T gate = mish_gate(x);
  return gate + x * sigmoid(x) * (1 - gate * gate);
}

template <Real T>
PD_INLINE T normal_cdf(T x) {
  return T(0.5) + T(0.5) * erf(x * T(kSqrtHalf));
}

template <Real T>
PD_INLINE T normal_pdf(T x) {
  return T(0.3989422804014327) * exp(T(-0.5) * x * x);
}

// The tanh form of GELU is x * sigmoid(gelu_logit(x)).
inline constexpr double kGeluScale = 1.5957691216057308;  // 2 sqrt(2 / pi)
inline constexpr double kGeluCubic = 0.044715;

template <Real T>
PD_INLINE T gelu_logit(T x) {
  return T(kGeluScale) * x * (1 + T(kGeluCubic) * x * x);
}

template <Real T>
PD_INLINE T gelu_tanh_slope(T x) {
  const T gate = sigmoid(gelu_logit(x));
  return gate * (1 + x * (1 - gate) * T(kGeluScale) * (1 + T(3 * kGeluCubic) * x * x));
}

// The hardware traps on a zero divisor, and on the lowest integer over -1.
template <Integer T>
PD_INLINE T trunc_divide(T x, T y) {
  return y == 0 ? 0 : y == -1 ? -x : x / y;
}

template <Real T>
PD_INLINE T trunc_divide(T x, T y) {
  return trunc(x / y);
}

template <Integer T>
PD_INLINE T fmod(T x, T y) {
  return x - trunc_divide(x, y) * y;
}

// Takes the sign of y, as Python's % does.
template <class T>
PD_INLINE T floor_remainder(T x, T y) {
  const T rest = fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class T>
PD_INLINE T floor_divide(T x, T y) {
  const T rest = fmod(x, y);
  if (rest != rest) return y == 0 ? x / y : rest;
  return rint(T(Integer<T> ? trunc_divide(x, y) : (x - rest) / y)) -
         T(rest != 0 && (rest < 0) != (y < 0));
}

// A negative power rounds towards zero.
template <Integer T>
inline T pow(T base, T exponent) {
  if (exponent < 0) return abs(base) != 1 ? 0 : exponent & 1 ? base : 1;
  T result = 1;
  for (; exponent; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}

// The n-th derivative of cot(pi x): a polynomial in the cotangent, built one order at a time.
PD_LONG double cotangent_derivative(double x, int n) {
  constexpr int kTerms = 173;
  double terms[kTerms] = {0, 1};
  for (int order = 1; order <= n; ++order) {
    double below = 0;
    for (int i = 0; i <= order + 1; ++i) {
      const double here = terms[i];
      terms[i] = -kPi * ((i - 1) * below + (i + 1) * terms[i + 1]);
      below = here;
    }
  }
  const double fraction = x - rint(x);
  const double cotangent = abs(fraction) == 0.5 ? 0 : 1 / tan(kPi * fraction);
  double sum = 0;
  for (int i = n + 1; i >= 0; --i) sum = sum * cotangent + terms[i];
  return sum;
}

// The n-th derivative of digamma, for x above zero: the recurrence carries x up to where the
// Euler-Maclaurin series converges.
PD_LONG double positive_polygamma(double x, int n) {
  double sum = 0;
  for (; x < 12 + n; x += 1) sum += pow(x, -n - 1.0);
  const double power = pow(x, -double(n));
  sum += (n == 0 ? -log(x) : power / n) + power / (2 * x);
  constexpr double kBernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                                   5. / 66, -691. / 2730, 7. / 6};
  double term = power * (n + 1) / (2 * x * x);
  for (int k = 1; k <= 7; ++k) {
    sum += kBernoulli[k - 1] * term;
    term *= double(n + 2 * k) * (n + 2 * k + 1) / ((2 * k + 1) * (2 * k + 2) * x * x);
  }
  return (n % 2 ? 1 : -1) * PD_LIBM(tgamma)(n + 1.0) * sum;
}

// The reflection formula covers x below zero.
inline double polygamma(double x, double order) {
  if (!(order >= 0 && order <= 170)) return kNaN;  // Beyond that, n! overflows.
  const int n = static_cast<int>(order);
  if (x <= 0 && x == floor(x)) return n % 2 ? kInfinity : x == 0 ? -1 / x : kNaN;
  if (!(x < 0)) return positive_polygamma(x, n);
  return (n % 2 ? -1 : 1) * positive_polygamma(1 - x, n) - kPi * cotangent_derivative(x, n);
}

}  // namespace pd::PD_ISA::math
