#pragma once

#include "backend/cpu/simd/map.h"
#include "ops/chain.h"

namespace pd::cpu {

// Operands and intermediate values are taken in pieces that stay in the first-level cache.
inline constexpr int64_t kPieceBytes = 2048;

simd::MapLoop map_loop(Functor functor, DType dtype);

// The loops of a chain, from the link `first` on. The link before that gave operand 0.
class ChainLoops {
 public:
  ChainLoops(std::span<const Link> chain, DType dtype, int first = 0)
      : chain_(chain), first_(first) {
    for (int i = first; i < std::ssize(chain); ++i) loops_[i] = map_loop(chain[i].functor, dtype);
  }

  bool empty() const { return first_ == std::ssize(chain_); }

  // With more than one link, at most a piece. The result may be one of the operands.
  void run(const void* const* operands, void* result, int64_t count) const {
    alignas(64) std::byte values[kMaxLinks][kPieceBytes];
    for (int i = first_, last = std::ssize(chain_) - 1; i <= last; ++i) {
      const void* from[kMaxArity] = {};
      for (int k = 0; k < chain_[i].arity(); ++k) {
        const int source = chain_[i].sources[k];
        from[k] = source >= 0 ? operands[source] : ~source < first_ ? operands[0] : values[~source];
      }
      loops_[i](from, i == last ? result : values[i], count);
    }
  }

 private:
  std::span<const Link> chain_;
  int first_;
  simd::MapLoop loops_[kMaxLinks];
};

}  // namespace pd::cpu
