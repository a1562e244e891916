#pragma once

#include <cstdint>
#include <string>

namespace pd {

// Enumerator, name, size in bytes, kind, C++ type (see core/dispatch.h).
#define PD_FOR_EACH_DTYPE(X)                                 \
  X(Bool, "bool", 1, Bool, bool)                             \
  X(UInt8, "uint8", 1, Integer, uint8_t)                     \
  X(Int8, "int8", 1, Integer, int8_t)                        \
  X(Int16, "int16", 2, Integer, int16_t)                     \
  X(Int32, "int32", 4, Integer, int32_t)                     \
  X(Int64, "int64", 8, Integer, int64_t)                     \
  X(Float8E4M3, "float8_e4m3fn", 1, Float, Float8E4M3)       \
  X(Float8E5M2, "float8_e5m2", 1, Float, Float8E5M2)         \
  X(Float16, "float16", 2, Float, Float16)                   \
  X(BFloat16, "bfloat16", 2, Float, BFloat16)                \
  X(Float32, "float32", 4, Float, float)                     \
  X(Float64, "float64", 8, Float, double)                    \
  X(Complex64, "complex64", 8, Complex, std::complex<float>) \
  X(Complex128, "complex128", 16, Complex, std::complex<double>)

enum class DType : uint8_t {
#define PD_ENUMERATOR(dtype, ...) dtype,
  PD_FOR_EACH_DTYPE(PD_ENUMERATOR)
#undef PD_ENUMERATOR
};

// In order of promotion.
enum class Kind : uint8_t { Bool, Integer, Float, Complex };

struct DTypeInfo {
  const char* name;
  int size;
  Kind kind;
};

inline constexpr DTypeInfo kDTypes[] = {
#define PD_INFO(dtype, name, size, kind, type) {name, size, Kind::kind},
    PD_FOR_EACH_DTYPE(PD_INFO)
#undef PD_INFO
};
inline constexpr int kDTypeCount = sizeof kDTypes / sizeof kDTypes[0];

constexpr int64_t size_of(DType dtype) { return kDTypes[static_cast<int>(dtype)].size; }
constexpr Kind kind_of(DType dtype) { return kDTypes[static_cast<int>(dtype)].kind; }
constexpr bool is_integer(DType dtype) { return kind_of(dtype) == Kind::Integer; }
constexpr bool is_float(DType dtype) { return kind_of(dtype) == Kind::Float; }
constexpr bool is_complex(DType dtype) { return kind_of(dtype) == Kind::Complex; }
std::string describe(DType dtype);

// The narrowest dtype that holds both; an integer with a float gives that float.
DType promote(DType a, DType b);
// The dtype of the real part.
DType real_dtype(DType dtype);
DType complex_dtype(DType dtype);
// float32 for the narrower floats, which only store; any other dtype is returned as it is.
constexpr DType widened(DType dtype) {
  return is_float(dtype) && size_of(dtype) < 4 ? DType::Float32 : dtype;
}

DType default_dtype();
void set_default_dtype(DType dtype);

}  // namespace pd
