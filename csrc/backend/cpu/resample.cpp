#include "fused/resample.h"

#include "backend/cpu/simd/resample.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

// The result is a sequence of blocks, each with one run of `stride` elements per output position.
void resample(const Tensor& x, const Taps& taps, int64_t stride, const Tensor& result) {
  const int64_t per_block = taps.output_size();
  dispatch<float, double>(x.dtype(), [&]<class T>() {
    parallel_for(result.numel() / stride, grain_for(stride), [&](int64_t run, int64_t end) {
      while (run < end) {
        const int64_t position = run % per_block, count = std::min(per_block - position, end - run);
        const T* block = x.data<T>() + run / per_block * taps.input_size * stride;
        PD_SIMD(mix_runs, T)(block, taps.taps.data(), &taps.starts[position], count, stride,
                             result.data<T>() + run * stride);
        run += count;
      }
    });
  });
}

PD_PROVIDE(CPU, resample);

}  // namespace
}  // namespace pd::cpu
