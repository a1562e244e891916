#include "backend/cpu/simd/dropout.h"

#include "backend/cpu/thread_pool.h"
#include "core/random.h"
#include "fused/kernels.h"

namespace pd::cpu {
namespace {

void dropout(const Tensor& x, const Tensor& drawn, double p, double scale, const Tensor& result) {
  const PhiloxKey key = *drawn.data<PhiloxKey>();
  constexpr int64_t kBlock = simd::kDropoutBlock;
  parallel_for(ceil_div(x.numel(), kBlock), grain_for(2 * kBlock), [&](int64_t begin, int64_t end) {
    const int64_t start = begin * kBlock;
    PD_SIMD(drop_elements)({key.seed, key.stream, p, static_cast<float>(scale)}, begin,
                           x.data<float>() + start, std::min(end * kBlock, x.numel()) - start,
                           result.data<float>() + start);
  });
}

PD_PROVIDE(CPU, dropout);

}  // namespace
}  // namespace pd::cpu
