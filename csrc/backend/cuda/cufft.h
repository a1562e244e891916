#pragma once

#include "backend/cuda/memory.h"

namespace pd::cuda {

// `scale` times the discrete Fourier transform of `length` points along the last axis. A real `x`
// gives half a spectrum, and half a spectrum gives a real result if `dtype` asks for one. Absent if
// the host must do it.
Tensor transform_by_cufft(const Tensor& x, int64_t length, DType dtype, bool is_inverse,
                          double scale);

}  // namespace pd::cuda
