// What is known about each line of functors.def. No standard headers: devices compile this too.
#pragma once

namespace pd {

enum FunctorTraits : unsigned {
  // The kinds of operand that a functor computes on, in the order of `Kind`.
  kBool = 1 << 0,
  kInteger = 1 << 1,
  kFloat = 1 << 2,
  kComplex = 1 << 3,
  kIntegersAsFloats = 1 << 4,
  kPredicate = 1 << 5,       // The result is bool.
  kRealResult = 1 << 6,      // Complex operands give a real result.
  kFirstIsMask = 1 << 7,     // The first operand is bool, and takes no part in promotion.
  kNonzeroDivisor = 1 << 8,  // An integer second operand must not be zero.
  kOnBytes = 1 << 9,         // It has a loop for operands that are all bool.

  kOrdered = kBool | kInteger | kFloat,
  kNumbers = kInteger | kFloat | kComplex,
  kAny = kBool | kNumbers,
  kReal = kFloat | kIntegersAsFloats,
  kAnalytic = kReal | kComplex,
};

// Define PD_FUNCTOR(name, arity, traits, formula), then include functors.def.
#define PD_UNARY(name, traits, ...) PD_FUNCTOR(name, 1, traits, __VA_ARGS__)
#define PD_BINARY(name, traits, ...) PD_FUNCTOR(name, 2, traits, __VA_ARGS__)
#define PD_TERNARY(name, traits, ...) PD_FUNCTOR(name, 3, traits, __VA_ARGS__)

enum class Functor : unsigned short {
#define PD_FUNCTOR(name, ...) name,
#include "ops/functors.def"
#undef PD_FUNCTOR
};

#ifndef __CUDACC_RTC__  // Its names would be loaded with every kernel.
struct FunctorInfo {
  const char* name;
  int arity;
  unsigned traits;
};

inline constexpr FunctorInfo kFunctors[] = {
#define PD_FUNCTOR(name, arity, traits, ...) {#name, arity, traits},
#include "ops/functors.def"
#undef PD_FUNCTOR
};
inline constexpr int kFunctorCount = sizeof kFunctors / sizeof kFunctors[0];
#endif
inline constexpr int kMaxArity = 3;

}  // namespace pd
