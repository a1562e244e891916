// A sparse linear map along one axis: the step that every separable interpolation repeats.
#pragma once

#include "fused/tap.h"
#include "ops/kernels.h"

namespace pd {

// For each output position, the input positions that it sums, each with its weight.
struct Taps {
  int64_t input_size;
  std::vector<Tap> taps;
  // Output i owns the taps from starts[i] up to starts[i + 1].
  std::vector<int64_t> starts;

  Taps(int64_t input_size, const std::vector<std::vector<Tap>>& outputs);
  int64_t output_size() const { return std::ssize(starts) - 1; }

  Taps transposed() const;
};

// The result keeps the layout of `x`.
Tensor resample(const Tensor& x, int64_t axis, const std::shared_ptr<const Taps>& taps);

namespace kernels {

// float32 or float64, dense and not empty. Neighbours along the axis are `stride` elements apart.
inline Kernel<In, const Taps&, int64_t /*stride*/, Out> resample{"resample"};

}  // namespace kernels
}  // namespace pd
