#pragma once

#include "ops/functor.h"
#include "ops/operand.h"

namespace pd {

// Applies a functor to operands that broadcast and promote.
Tensor map(Functor functor, TensorSpan operands);

// Puts the call on the tape. Defined beside the derivatives.
void record_map(Functor functor, TensorSpan operands, const Tensor& result);

template <Functor kFunctor>
struct MapFunction {
  template <class... Operands>
    requires(sizeof...(Operands) == kFunctors[static_cast<int>(kFunctor)].arity)
  Tensor operator()(const Operands&... operands) const {
    const Tensor tensors[] = {Operand(operands)...};
    return map(kFunctor, tensors);
  }
};

// fn::exp(x), fn::where(mask, x, 0.0) and so on.
namespace fn {
#define PD_FUNCTOR(name, ...) inline constexpr MapFunction<Functor::name> name;
#include "ops/functors.def"
#undef PD_FUNCTOR
}  // namespace fn

// The complex tensor with these parts.
Tensor make_complex(const Operand& real, const Operand& imag);

Tensor operator-(const Operand& x);
Tensor operator+(const Operand& x, const Operand& y);
Tensor operator-(const Operand& x, const Operand& y);
Tensor operator*(const Operand& x, const Operand& y);
Tensor operator/(const Operand& x, const Operand& y);

}  // namespace pd
