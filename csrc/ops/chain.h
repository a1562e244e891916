// Several elementwise functions applied in one pass over memory. Only plans make these.
#pragma once

#include "core/tensor.h"
#include "ops/functor.h"

namespace pd {

// One function of a chain. A source is the number of an operand, or ~i for the result of link i.
struct Link {
  Functor functor;
  int sources[kMaxArity];

  int arity() const { return kFunctors[static_cast<int>(functor)].arity; }
};

// The last link gives the result.
using Chain = std::vector<Link>;
inline constexpr int kMaxLinks = 10;
inline constexpr int kMaxChainOperands = 7;

// What a float32 kernel does to its result, seen as [rows, channels], while that is in cache.
struct Epilogue {
  // First (x - mean) * scale + shift for each channel, if these are given.
  Tensor mean, scale, shift;
  // Then a chain. Its operand 0 is absent, and stands for the value so far. The others are dense:
  // [rows, channels], [channels] or 0-d.
  Chain chain;
  Tensors operands;

  explicit operator bool() const { return mean || !chain.empty(); }

  static void visit(auto& self, auto each) {
    each(self.mean), each(self.scale), each(self.shift), each(self.operands);
  }
};

}  // namespace pd
