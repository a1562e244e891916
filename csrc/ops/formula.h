// Each line of functors.def as a function, for the loops of every device.
#pragma once

#include "ops/functor.h"
#include "ops/special_math.h"

namespace pd::PD_ISA::math {

template <Functor>
struct Formula;

#define PD_FUNCTOR(name, arity, traits, ...)                                    \
  template <>                                                                   \
  struct Formula<Functor::name> {                                               \
    template <class T>                                                          \
    PD_INLINE static auto of(T x, [[maybe_unused]] T y, [[maybe_unused]] T z) { \
      return __VA_ARGS__;                                                       \
    }                                                                           \
  };
#include "ops/functors.def"
#undef PD_FUNCTOR

}  // namespace pd::PD_ISA::math
