// Matsumoto and Nishimura's generator, with the parameters that the C++ standard gives.
#include "core/mersenne.h"

#include <istream>
#include <ostream>

namespace pd {

void Mersenne::seed(uint64_t value) {
  state_[0] = value;
  for (unsigned i = 1; i < kWords; ++i) {
    state_[i] = 6364136223846793005 * (state_[i - 1] ^ state_[i - 1] >> 62) + i;
  }
  next_ = kWords;
}

void Mersenne::seed(std::seed_seq& sequence) {
  uint32_t halves[2 * kWords];
  sequence.generate(halves, halves + 2 * kWords);
  for (unsigned i = 0; i < kWords; ++i)
    state_[i] = halves[2 * i] | uint64_t{halves[2 * i + 1]} << 32;
  next_ = kWords;
}

void Mersenne::advance() {
  constexpr unsigned kHalf = kWords / 2;
  const auto twisted = [](uint64_t high, uint64_t low) {
    const uint64_t joined = (high & ~uint64_t{0x7fffffff}) | (low & 0x7fffffff);
    return joined >> 1 ^ (-(joined & 1) & 0xb5026f5aa96619e9);
  };
  uint64_t* x = state_;
  for (unsigned i = 0; i < kHalf; ++i) x[i] = x[i + kHalf] ^ twisted(x[i], x[i + 1]);
  for (unsigned i = kHalf; i < kWords - 1; ++i) x[i] = x[i - kHalf] ^ twisted(x[i], x[i + 1]);
  x[kWords - 1] = x[kHalf - 1] ^ twisted(x[kWords - 1], x[0]);
  temper();
  next_ = 0;
}

void Mersenne::temper() {
  for (unsigned i = 0; i < kWords; ++i) {
    uint64_t y = state_[i];
    y ^= y >> 29 & 0x5555555555555555;
    y ^= y << 17 & 0x71d67fffeda60000;
    y ^= y << 37 & 0xfff7eee000000000;
    outputs_[i] = y ^ y >> 43;
  }
}

std::ostream& operator<<(std::ostream& text, const Mersenne& engine) {
  for (uint64_t word : engine.state_) text << word << ' ';
  return text << engine.next_;
}

std::istream& operator>>(std::istream& text, Mersenne& engine) {
  uint64_t any = 0;
  for (uint64_t& word : engine.state_) {
    if (text >> word) any |= word;
  }
  // A state of zeros would give zeros for ever, and a sampler that rejects them would hang.
  if (text >> engine.next_ && (engine.next_ > Mersenne::kWords || any >> 31 == 0)) {
    text.setstate(std::ios::failbit);
  }
  engine.temper();
  return text;
}

}  // namespace pd
