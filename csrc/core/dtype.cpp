#include "core/dtype.h"

#include <algorithm>
#include <atomic>

namespace pd {
namespace {

std::atomic<DType> the_default_dtype = DType::Float32;

}  // namespace

std::string describe(DType dtype) { return kDTypes[static_cast<int>(dtype)].name; }

DType promote(DType a, DType b) {
  if (a == b) return a;
  const auto [low, high] = std::minmax(a, b);
  if (high == DType::Complex64 && low == DType::Float64) return DType::Complex128;
  const bool neither_holds_other = kind_of(a) == kind_of(b) && size_of(a) == size_of(b);
  if (neither_holds_other) return is_integer(a) ? DType::Int16 : DType::Float32;
  return high;
}

DType real_dtype(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
}

DType complex_dtype(DType dtype) { return promote(dtype, DType::Complex64); }

DType default_dtype() { return the_default_dtype; }
void set_default_dtype(DType dtype) { the_default_dtype = dtype; }

}  // namespace pd
