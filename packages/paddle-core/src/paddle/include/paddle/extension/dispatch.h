// PD_DISPATCH_*(dtype, name, lambda) calls the lambda with `data_t` as the C++ type of the dtype.
#pragma once

#include "paddle/extension/types.h"

#define PD_CASE(name, type, ...)          \
  case ::paddle::DataType::name: {        \
    using data_t [[maybe_unused]] = type; \
    __VA_ARGS__();                        \
    break;                                \
  }

#define PD_FLOATING_CASES(...) \
  PD_CASE(FLOAT32, float, __VA_ARGS__) PD_CASE(FLOAT64, double, __VA_ARGS__)
#define PD_HALF_CASES(...) PD_CASE(FLOAT16, ::paddle::float16, __VA_ARGS__)
#define PD_INTEGRAL_CASES(...)         \
  PD_CASE(UINT8, uint8_t, __VA_ARGS__) \
  PD_CASE(INT8, int8_t, __VA_ARGS__)   \
  PD_CASE(INT16, int16_t, __VA_ARGS__) \
  PD_CASE(INT32, int32_t, __VA_ARGS__) PD_CASE(INT64, int64_t, __VA_ARGS__)
#define PD_COMPLEX_CASES(...)                          \
  PD_CASE(COMPLEX64, ::paddle::complex64, __VA_ARGS__) \
  PD_CASE(COMPLEX128, ::paddle::complex128, __VA_ARGS__)

#define PD_SWITCH(dtype, name, ...)                             \
  [&] {                                                         \
    switch (dtype) {                                            \
      __VA_ARGS__                                               \
      default:                                                  \
        PD_THROW(name, " is not implemented for ", dtype, "."); \
    }                                                           \
  }()

#define PD_DISPATCH_FLOATING_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name, PD_FLOATING_CASES(__VA_ARGS__))
#define PD_DISPATCH_INTEGRAL_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name, PD_INTEGRAL_CASES(__VA_ARGS__))
#define PD_DISPATCH_COMPLEX_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name, PD_COMPLEX_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_HALF_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name, PD_FLOATING_CASES(__VA_ARGS__) PD_HALF_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_INTEGRAL_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name, PD_FLOATING_CASES(__VA_ARGS__) PD_INTEGRAL_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_COMPLEX_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name, PD_FLOATING_CASES(__VA_ARGS__) PD_COMPLEX_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_INTEGRAL_AND_COMPLEX_TYPES(dtype, name, ...) \
  PD_SWITCH(dtype, name,                                                      \
            PD_FLOATING_CASES(__VA_ARGS__) PD_INTEGRAL_CASES(__VA_ARGS__)     \
                PD_COMPLEX_CASES(__VA_ARGS__))
