// The floating-point formats narrower than float. They only store: arithmetic goes through float.
#pragma once

#include <bit>
#include <cstdint>

namespace pd {

// Conversions round to nearest even and have no branches, so that loops over them vectorise.
// A format without infinities spends its top exponent on numbers, and saturates.
template <class Bits, int kExponentBits, int kMantissaBits, bool kHasInfinity = true>
class SmallFloat {
 public:
  SmallFloat() = default;

  explicit SmallFloat(float value) {
    const uint32_t all = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = all & 0x7fffffff;
    const uint32_t round = (1u << (kDropped - 1)) - 1 + ((magnitude >> kDropped) & 1);
    uint32_t result = (magnitude - kRebias + round) >> kDropped;
    if constexpr (kRebias != 0) {
      // Adding a number whose last place is our smallest step lets the hardware do the rounding.
      constexpr uint32_t anchor = kRebias + ((kDropped + 1) << 23);
      const float sum = std::bit_cast<float>(magnitude) + std::bit_cast<float>(anchor);
      const uint32_t subnormal = std::bit_cast<uint32_t>(sum) - anchor;
      result = magnitude < kRebias + (1u << 23) ? subnormal : result;
      result = result > kOverflow ? kOverflow : result;
    }
    result = magnitude > 0x7f800000 ? kNaN : result;
    bits_ = static_cast<Bits>(result | ((all >> 31) << kSignBit));
  }

  operator float() const {
    const uint32_t magnitude = bits_ & kNaN;
    uint32_t result = magnitude << kDropped;
    if constexpr (kRebias != 0) {
      const float rescale = std::bit_cast<float>(kRebias + (127u << 23));
      const uint32_t finite = std::bit_cast<uint32_t>(std::bit_cast<float>(result) * rescale);
      result = magnitude >= (kHasInfinity ? kOverflow : kNaN) ? result | 0x7f800000 : finite;
    }
    return std::bit_cast<float>(result | (static_cast<uint32_t>(bits_ >> kSignBit) << 31));
  }

 private:
  static constexpr int kDropped = 23 - kMantissaBits;
  static constexpr int kSignBit = kExponentBits + kMantissaBits;
  static constexpr uint32_t kRebias = (128u - (1u << (kExponentBits - 1))) << 23;
  static constexpr uint32_t kNaN = (1u << kSignBit) - 1;
  static constexpr uint32_t kOverflow =
      kHasInfinity ? ((1u << kExponentBits) - 1) << kMantissaBits : kNaN - 1;

  Bits bits_;
};

using Float16 = SmallFloat<uint16_t, 5, 10>;
using BFloat16 = SmallFloat<uint16_t, 8, 7>;
using Float8E5M2 = SmallFloat<uint8_t, 5, 2>;
using Float8E4M3 = SmallFloat<uint8_t, 4, 3, false>;

}  // namespace pd
