// From a run-time dtype to a C++ type.
#pragma once

#include <complex>
#include <type_traits>

#include "core/dtype.h"
#include "core/error.h"
#include "core/small_float.h"

namespace pd {

template <class T>
inline constexpr DType dtype_of = T::is_not_an_element_type;
#define PD_DTYPE_OF(dtype, name, size, kind, type) \
  template <>                                      \
  inline constexpr DType dtype_of<type> = DType::dtype;
PD_FOR_EACH_DTYPE(PD_DTYPE_OF)
#undef PD_DTYPE_OF

// The type in which arithmetic on T is done.
template <class T>
using Wide = std::conditional_t<widened(dtype_of<T>) != dtype_of<T>, float, T>;

// Converts one element. Complex numbers lose their imaginary part, and integers wrap around.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<To, bool>) {
    return Wide<From>(value) != Wide<From>(0);
  } else if constexpr (is_complex(dtype_of<From>) && !is_complex(dtype_of<To>)) {
    return convert<To>(value.real());
  } else if constexpr (is_float(dtype_of<From>) && is_integer(dtype_of<To>) && sizeof(To) < 4) {
    return static_cast<To>(static_cast<int32_t>(value));
  } else {
    return To(static_cast<Wide<To>>(Wide<From>(value)));
  }
}

// Calls `body.operator()<T>()` with the element type of `dtype`, which must be one of `Types`.
template <class T, class... Types, class Body>
decltype(auto) dispatch(DType dtype, Body&& body) {
  if (dtype == dtype_of<T>) return body.template operator()<T>();
  if constexpr (sizeof...(Types) > 0) {
    return dispatch<Types...>(dtype, body);
  } else {
    PD_FAIL(InvalidType, "the dtype ", dtype, " is not supported.");
  }
}

template <class Body>
decltype(auto) dispatch_all(DType dtype, Body&& body) {
  switch (dtype) {
#define PD_CASE(dtype, name, size, kind, type) \
  case DType::dtype:                           \
    return body.template operator()<type>();
    PD_FOR_EACH_DTYPE(PD_CASE)
#undef PD_CASE
  }
  __builtin_unreachable();
}

// For kernels that only move elements: T is some type of the right size.
template <class Body>
decltype(auto) dispatch_by_size(DType dtype, Body&& body) {
  switch (size_of(dtype)) {
    case 1:
      return body.template operator()<uint8_t>();
    case 2:
      return body.template operator()<int16_t>();
    case 4:
      return body.template operator()<int32_t>();
    case 8:
      return body.template operator()<int64_t>();
    default:
      return body.template operator()<std::complex<double>>();
  }
}

}  // namespace pd
