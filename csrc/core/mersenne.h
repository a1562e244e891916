#pragma once

#include <cstdint>
#include <iosfwd>
#include <random>

namespace pd {

// The numbers of std::mt19937_64, made a block at a time in loops that vectorise.
class Mersenne {
 public:
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }

  void seed(uint64_t value);
  void seed(std::seed_seq& sequence);

  uint64_t operator()() {
    if (next_ == kWords) [[unlikely]]
      advance();
    return outputs_[next_++];
  }

  void discard(uint64_t count) {
    while (count--) (*this)();
  }

  friend std::ostream& operator<<(std::ostream& text, const Mersenne& engine);
  friend std::istream& operator>>(std::istream& text, Mersenne& engine);

 private:
  static constexpr unsigned kWords = 312;

  void advance();
  void temper();

  uint64_t state_[kWords] = {}, outputs_[kWords] = {};
  unsigned next_ = kWords;
};

}  // namespace pd
