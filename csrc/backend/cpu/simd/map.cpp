#include "backend/cpu/simd/map.h"

#include "core/dtype.h"
#include "ops/formula.h"

namespace pd::simd {
namespace {

template <Functor kFunctor, class T>
void apply(const void* const* operands, void* result, int64_t count) {
  constexpr FunctorInfo kInfo = kFunctors[static_cast<int>(kFunctor)];
  using Result = std::conditional_t<(kInfo.traits & kPredicate) != 0, bool, T>;
  const T* x = static_cast<const T*>(operands[0]);
  const T* y = static_cast<const T*>(operands[kInfo.arity > 1]);
  const T* z = static_cast<const T*>(operands[kInfo.arity - 1]);
  Result* to = static_cast<Result*>(result);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) {
    to[i] = PD_ISA::math::Formula<kFunctor>::of(x[i], y[i], z[i]);
  }
}

template <Isa kIsa, Functor kFunctor>
MapLoop loop_for(DType dtype) {
  constexpr unsigned kTraits = kFunctors[static_cast<int>(kFunctor)].traits;
  if constexpr (kTraits & kFloat) {
    if (dtype == DType::Float32) return apply<kFunctor, float>;
  }
  // Only float32 is worth the build time of a loop for each instruction set.
  if constexpr (kIsa == Isa::baseline) {
    if constexpr (kTraits & kFloat) {
      if (dtype == DType::Float64) return apply<kFunctor, double>;
    }
    if constexpr (kTraits & kOnBytes) {
      if (dtype == DType::Bool) return apply<kFunctor, uint8_t>;
    }
    if constexpr (kTraits & (kBool | kInteger)) {
      if (dtype == DType::Int32) return apply<kFunctor, int32_t>;
      if (dtype == DType::Int64) return apply<kFunctor, int64_t>;
    }
    if constexpr (kTraits & kComplex) return apply<kFunctor, PD_ISA::math::Complex>;
  }
  return nullptr;
}

}  // namespace

template <Isa kIsa>
MapLoop map_loop(Functor functor, DType dtype) {
  static constexpr MapLoop (*kFinders[])(DType) = {
#define PD_FUNCTOR(name, ...) loop_for<kIsa, Functor::name>,
#include "ops/functors.def"
#undef PD_FUNCTOR
  };
  return kFinders[static_cast<int>(functor)](dtype);
}

PD_BUILD(map_loop);

}  // namespace pd::simd
