// A few rows of the weight at a time become floats, in cache, and go into the usual product.
#include "fused/quantized.h"

#include "backend/cpu/gemv.h"
#include "backend/cpu/simd/moves.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu {
namespace {

void quantized_matmul(const Tensor& x, const Tensor& weight, const Tensor& scales,
                      int64_t group_size, const Tensor& result) {
  const int64_t depth = x.size(1), columns = result.size(1);
  const int64_t per_byte = columns / weight.size(0);
  const int64_t width = is_thin(x.size(0), columns, depth) ? 4 : 64;
  const Buffer<int64_t> x_rows = offsets_of(x, 0, 1), result_rows = offsets_of(result, 0, 1);
  const Buffer<int64_t> terms = offsets_of({depth}, {1});
  const auto multiply = [&](int64_t begin, int64_t end) {
    const Buffer<float> floats(width * depth);
    for (int64_t first = begin * width; first < std::min(end * width, columns); first += width) {
      const int64_t count = std::min(width, columns - first);
      for (int64_t column = first; column < first + count; ++column) {
        const auto bits = per_byte == 1 ? simd::Bits::All
                          : column % 2  ? simd::Bits::High
                                        : simd::Bits::Low;
        for (int64_t k = 0; k < depth; k += group_size) {
          PD_SIMD(dequantize)(weight.data<int8_t>() + column / per_byte * depth + k, bits,
                              scales.data<float>()[k / group_size * columns + column],
                              &floats[(column - first) * depth + k],
                              std::min(group_size, depth - k));
        }
      }
      gemm<float>({x.data<float>(), x_rows, terms}, {floats.data(), terms, count, depth},
                  {result.data<float>() + first, result_rows});
    }
  };
  parallel_for(ceil_div(columns, width), grain_for(width * depth), multiply);
}

PD_PROVIDE(CPU, quantized_matmul);

}  // namespace
}  // namespace pd::cpu
