// What all kernels share. Each header in this folder declares its kernels' arguments for the host,
// and the kernels themselves for NVRTC alone. A kernel is a function template of one struct.
#pragma once

#include <cstdint>

namespace pd::cuda {

inline constexpr int kBlock = 256;  // Threads, in every launch.
inline constexpr int kWarp = 32;
inline constexpr int kMaxAxes = 8;

// Numbers the elements of a strided tensor. The fastest axis comes first, and there is always one.
struct Walk {
  int rank;
  int64_t sizes[kMaxAxes], strides[kMaxAxes];

#ifdef __CUDACC_RTC__
  int64_t offset(int64_t number) const {
    int64_t total = 0;
#pragma unroll 1
    for (int axis = 0; axis < rank - 1; ++axis) {
      total += number % sizes[axis] * strides[axis];
      number /= sizes[axis];
    }
    return total + number * strides[rank - 1];
  }
#endif
};

// The first bad value that a kernel met. It lies in host memory, and is read after each wait.
struct FaultRecord {
  int is_claimed;
  int site;  // Not zero once the values are written.
  int64_t integer;
  double real;
};

struct FaultSite {
  FaultRecord* record;
  int number;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/element.h"

namespace pd::cuda {

template <class Arguments>
Arguments arguments_of(void (*)(const Arguments&));

#define PD_ENTRY(name, ...)                                                 \
  extern "C" __global__ void __launch_bounds__(kBlock)                      \
      name(const __grid_constant__ decltype(arguments_of(__VA_ARGS__)) a) { \
    __VA_ARGS__(a);                                                         \
  }

// Shares the numbers below `count` out over the grid.
template <class Body>
void for_each(int64_t count, Body body) {
  const int64_t step = int64_t{gridDim.x} * kBlock;
#pragma unroll 1
  for (int64_t i = int64_t{blockIdx.x} * kBlock + threadIdx.x; i < count; i += step) body(i);
}

template <int kCount, class Body>
void unrolled(Body body) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) body(i);
}

// Neighbouring elements, which move in accesses of up to 16 bytes.
template <class T, int kWidth>
struct alignas(sizeof(T) * kWidth < 16 ? sizeof(T) * kWidth : 16) Pack {
  T at[kWidth];

  T& operator[](int i) { return at[i]; }
  const T& operator[](int i) const { return at[i]; }
};

template <class T, int kWidth, class As = Wide<T>>
Pack<As, kWidth> load(const void* data, int64_t offset) {
  const auto stored =
      *reinterpret_cast<const Pack<T, kWidth>*>(static_cast<const T*>(data) + offset);
  Pack<As, kWidth> values;
  unrolled<kWidth>([&](int i) { values[i] = convert<As>(stored[i]); });
  return values;
}

// Stores value(i) as element `offset + i`.
template <class T, int kWidth, class Value>
void store(void* data, int64_t offset, Value value) {
  Pack<T, kWidth> stored;
  unrolled<kWidth>([&](int i) { stored[i] = convert<T>(value(i)); });
  *reinterpret_cast<Pack<T, kWidth>*>(static_cast<T*>(data) + offset) = stored;
}

template <class T>
Wide<T> read(const void* data, int64_t offset) {
  return static_cast<const T*>(data)[offset];
}

template <class T, class From>
void write(void* data, int64_t offset, From value) {
  static_cast<T*>(data)[offset] = convert<T>(value);
}

inline void report(const FaultSite& site, int64_t integer, double real) {
  if (atomicCAS(&site.record->is_claimed, 0, 1) != 0) return;
  volatile FaultRecord& record = *site.record;
  record.integer = integer;
  record.real = real;
  __threadfence_system();
  record.site = site.number;
}

}  // namespace pd::cuda

#endif
