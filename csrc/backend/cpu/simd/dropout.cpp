#include "backend/cpu/simd/dropout.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

// Each lane holds one 32-bit word in its low half; what the high half holds does not matter.
using Words = Vector<uint64_t>;

PD_INLINE Words widening_product(Words words, uint32_t factor) {
#if defined(__AVX512F__)
  return (Words)_mm512_maskz_mul_epu32(0xff, (__m512i)words, _mm512_set1_epi64(factor));
#elif defined(__AVX2__)
  return (Words)_mm256_mul_epu32((__m256i)words, _mm256_set1_epi64x(factor));
#else
  return (words & 0xffffffff) * uint64_t{factor};
#endif
}

// Philox 4x32-10 (Salmon et al., 2011) on the counters of one block.
PD_INLINE void random_block(const Dropout& dropout, uint64_t block, uint32_t* bits) {
  constexpr int kCounters = kDropoutBlock / 4, n = kLanes<uint64_t>;
  typedef uint32_t Narrow __attribute__((vector_size(kVectorBytes / 2)));
  Words lane;
  for (int i = 0; i < n; ++i) lane[i] = i;
  for (int first = 0; first < kCounters; first += n) {
    const Words counter = lane + (block * kCounters + first), stream = Words{} + dropout.stream;
    Words state[4] = {counter, counter >> 32, stream, stream >> 32};
    uint32_t key[2] = {static_cast<uint32_t>(dropout.seed),
                       static_cast<uint32_t>(dropout.seed >> 32)};
    PD_UNROLL
    for (int round = 0; round < 10; ++round) {
      const Words a = widening_product(state[0], 0xD2511F53),
                  b = widening_product(state[2], 0xCD9E8D57);
      state[0] = (b >> 32) ^ state[1] ^ uint64_t { key[0] };
      state[2] = (a >> 32) ^ state[3] ^ uint64_t { key[1] };
      state[1] = b;
      state[3] = a;
      key[0] += 0x9E3779B9;
      key[1] += 0xBB67AE85;
    }
    PD_UNROLL
    for (int word = 0; word < 4; ++word) {
      const Narrow narrow = __builtin_convertvector(state[word], Narrow);
      __builtin_memcpy(bits + word * kCounters + first, &narrow, sizeof narrow);
    }
  }
}

}  // namespace

template <Isa>
void drop_elements(const Dropout& dropout, int64_t first_block, const float* x, int64_t count,
                   float* result) {
  constexpr int64_t kBatch = 8 * kDropoutBlock;
  const auto threshold = static_cast<uint32_t>(min(dropout.p * 0x1p32, 0x1p32 - 1));
  const float scale = dropout.p < 1 ? dropout.scale : 0;
  alignas(64) uint32_t bits[kBatch];
  for (int64_t start = 0; start < count; start += kBatch) {
    const int64_t size = min(kBatch, count - start);
    for (int64_t at = 0; at < size; at += kDropoutBlock) {
      random_block(dropout, first_block + (start + at) / kDropoutBlock, bits + at);
    }
#pragma omp simd
    for (int64_t i = 0; i < size; ++i) {
      const float kept = x[start + i] * scale;
      result[start + i] = bits[i] >= threshold ? kept : 0;
    }
  }
}

PD_BUILD(drop_elements);

}  // namespace pd::simd
