#include "backend/cpu/simd/optimizer.h"

#include "fused/update_math.h"

namespace pd::simd {

template <Isa, class T>
[[gnu::flatten]] void update(UpdateRule rule, const UpdateFactors& factors, T* const* arrays,
                             int64_t count) {
  PD_ISA::math::update(rule, factors, arrays, [count](auto step) {
#pragma GCC ivdep
    for (int64_t i = 0; i < count; ++i) step(i);
  });
}

PD_BUILD(update, float);
PD_BUILD(update, double);

}  // namespace pd::simd
