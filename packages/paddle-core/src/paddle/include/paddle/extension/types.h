// Element types, places and errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace paddle {

namespace detail {

template <class... Parts>
[[noreturn]] void fail(const char* file, int line, const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts) << " [" << file << ":" << line << "]";
  throw std::runtime_error(text.str());
}

}  // namespace detail

#define PD_THROW(...) ::paddle::detail::fail(__FILE__, __LINE__, "", ##__VA_ARGS__)
#define PD_CHECK(condition, ...)                                                      \
  do {                                                                                \
    if (!(condition)) PD_THROW("the check `" #condition "` failed. ", ##__VA_ARGS__); \
  } while (false)

// A binary float of 16 bits. Arithmetic goes through float.
template <int kFractionBits>
struct SmallFloat {
  uint16_t x;

  SmallFloat() = default;
  SmallFloat(double value) {
    const int sign = std::signbit(value) << 15;
    const int exponent = std::isfinite(value) && value ? std::ilogb(value) : 1 - kBias;
    const int scale = std::max(exponent, 1 - kBias);
    const double steps = std::nearbyint(std::ldexp(std::fabs(value), kFractionBits - scale));
    const double bits = std::ldexp(scale + kBias - 1, kFractionBits) + steps;
    x = sign | (std::isnan(value) ? 0x7fff : int(std::min<double>(bits, kInfinity)));
  }
  operator float() const {
    const int bits = x & 0x7fff, exponent = std::max(bits >> kFractionBits, 1);
    const float steps = bits - ((exponent - 1) << kFractionBits);
    const float size = bits > kInfinity    ? NAN
                       : bits == kInfinity ? INFINITY
                                           : std::ldexp(steps, exponent - kBias - kFractionBits);
    return x >> 15 ? -size : size;
  }
  SmallFloat& operator+=(float other) { return *this = *this + other; }
  SmallFloat& operator-=(float other) { return *this = *this - other; }
  SmallFloat& operator*=(float other) { return *this = *this * other; }
  SmallFloat& operator/=(float other) { return *this = *this / other; }

 private:
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr int kInfinity = (2 * kBias + 1) << kFractionBits;
};

using float16 = SmallFloat<10>;
using bfloat16 = SmallFloat<7>;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

#define PD_FOR_EACH_DATA_TYPE(each)                                                             \
  each(BOOL, bool, "bool") each(UINT8, uint8_t, "uint8") each(INT8, int8_t, "int8")             \
      each(INT16, int16_t, "int16") each(INT32, int32_t, "int32") each(INT64, int64_t, "int64") \
          each(FLOAT16, ::paddle::float16, "float16")                                           \
              each(BFLOAT16, ::paddle::bfloat16, "bfloat16") each(FLOAT32, float, "float32")    \
                  each(FLOAT64, double, "float64")                                              \
                      each(COMPLEX64, ::paddle::complex64, "complex64")                         \
                          each(COMPLEX128, ::paddle::complex128, "complex128")

#define PD_ENUMERATOR(name, type, label) name,
enum class DataType { PD_FOR_EACH_DATA_TYPE(PD_ENUMERATOR) UNDEFINED };
#undef PD_ENUMERATOR

#define PD_LABEL(name, type, label) label,
inline constexpr const char* kDataTypeNames[] = {PD_FOR_EACH_DATA_TYPE(PD_LABEL) "undefined"};
#undef PD_LABEL

template <class T>
inline constexpr DataType kDataTypeOf = DataType::UNDEFINED;
#define PD_TYPE_OF(name, type, label) \
  template <>                         \
  inline constexpr DataType kDataTypeOf<type> = DataType::name;
PD_FOR_EACH_DATA_TYPE(PD_TYPE_OF)
#undef PD_TYPE_OF

inline std::ostream& operator<<(std::ostream& out, DataType dtype) {
  return out << kDataTypeNames[static_cast<int>(dtype)];
}

inline size_t SizeOf(DataType dtype) {
#define PD_SIZE(name, type, label) sizeof(type),
  constexpr size_t kSizes[] = {PD_FOR_EACH_DATA_TYPE(PD_SIZE) 0};
#undef PD_SIZE
  return kSizes[static_cast<int>(dtype)];
}

enum class PlaceType { kCPU, kGPU };

struct Place {
  Place(PlaceType type = PlaceType::kCPU) : type(type) {}
  friend bool operator==(Place a, Place b) { return a.type == b.type; }
  friend bool operator!=(Place a, Place b) { return a.type != b.type; }
  int GetDeviceId() const { return 0; }

  PlaceType type;
};

struct CPUPlace : Place {};
struct GPUPlace : Place {
  explicit GPUPlace(int = 0) : Place(PlaceType::kGPU) {}
};

template <class T>
struct optional : std::optional<T> {
  using std::optional<T>::optional;
  const T& get() const { return this->value(); }
  T& get() { return this->value(); }
  const T* get_ptr() const { return *this ? &**this : nullptr; }
  T* get_ptr() { return *this ? &**this : nullptr; }
  bool is_initialized() const { return this->has_value(); }
};

inline constexpr std::nullopt_t none = std::nullopt;

}  // namespace paddle

namespace phi {
using paddle::CPUPlace, paddle::DataType, paddle::GPUPlace, paddle::Place, paddle::SizeOf;
namespace dtype {
using paddle::bfloat16, paddle::float16;
template <class T>
using complex = std::complex<T>;
}  // namespace dtype
}  // namespace phi
