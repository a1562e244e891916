// Memory on the device, and pinned memory on the host. See also core/gpu.h.
#pragma once

#include "backend/cuda/stream.h"
#include "core/tensor.h"

namespace pd::cuda {

// Where the elements are, for work that is about to join the current stream; null if absent. The
// memory will not be reused before that work is done.
template <class T = void>
T* address(const Tensor& x);

template <>
void* address(const Tensor& x);

template <class T>
T* address(const Tensor& x) {
  return static_cast<T*>(address<void>(x));
}

inline Tensor scratch(int64_t bytes, Device device) {
  return Tensor::empty({bytes}, DType::UInt8, device);
}

// Sets every byte of a dense tensor to zero.
void clear(const Tensor& x);

void reset_peaks(Device device, bool allocated, bool reserved);

Tensor empty_pinned(const Dims& shape, DType dtype);
bool is_pinned(const Tensor& x);

}  // namespace pd::cuda
