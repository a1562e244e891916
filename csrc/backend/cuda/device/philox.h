// Philox 4x32-10 (Salmon et al., 2011), as in backend/cpu/simd/dropout.cpp.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

inline Pack<uint32_t, 4> philox(uint64_t seed, uint64_t stream, uint64_t counter) {
  Pack<uint32_t, 4> state{
      {uint32_t(counter), uint32_t(counter >> 32), uint32_t(stream), uint32_t(stream >> 32)}};
  uint32_t low = seed, high = seed >> 32;
  unrolled<10>([&](int) {
    const uint64_t a = uint64_t{state[0]} * 0xD2511F53, b = uint64_t{state[2]} * 0xCD9E8D57;
    state = {{uint32_t(b >> 32) ^ state[1] ^ low, uint32_t(b), uint32_t(a >> 32) ^ state[3] ^ high,
              uint32_t(a)}};
    low += 0x9E3779B9;
    high += 0xBB67AE85;
  });
  return state;
}

}  // namespace pd::cuda
