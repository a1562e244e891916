// The float formats that C++ lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sim {

template <int kExponentBits>
struct Float16Format {
  static constexpr int kFractionBits = 15 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr uint16_t kInfinity = ((1 << kExponentBits) - 1) << kFractionBits;

  static double power_of_two(int exponent) {
    return std::bit_cast<double>(uint64_t(exponent + 1023) << 52);
  }

  static double widen(uint16_t bits) {
    const int exponent = (bits & 0x7FFF) >> kFractionBits;
    const int fraction = bits & ((1 << kFractionBits) - 1);
    double magnitude = fraction ? NAN : INFINITY;
    if ((bits & kInfinity) != kInfinity) {
      magnitude = (fraction + (exponent ? 1 << kFractionBits : 0)) *
                  power_of_two(std::max(exponent, 1) - kBias - kFractionBits);
    }
    return bits >> 15 ? -magnitude : magnitude;
  }

  // Rounds in the current rounding mode.
  static uint16_t narrow(double value) {
    if (std::isnan(value)) return 0x7FFF;
    const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isinf(value)) return sign | kInfinity;
    // Beyond this, a value overflows or not as the rounding mode says, like this one.
    const double limit = std::nextafter(power_of_two(kBias + 1), 0.0);
    value = std::clamp(value, -limit, limit);
    const int exponent =
        std::max(int(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023, 1 - kBias);
    const int units = std::abs(int(std::rint(value * power_of_two(kFractionBits - exponent))));
    // The leading bit, and a carry out of the fraction, add to the exponent.
    return sign | (((exponent + kBias - 1) << kFractionBits) + units);
  }
};

using Half = Float16Format<5>;
using BFloat = Float16Format<8>;

inline float round_to_tf32(float value) {
  if (!std::isfinite(value)) return value;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000) & ~0x1FFFu);
}

}  // namespace sim
