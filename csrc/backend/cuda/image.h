#pragma once

#include "backend/cuda/device/image.h"
#include "backend/cuda/memory.h"

namespace pd::cuda {

// Fills three entries with one value for each spatial axis, after as many of `absent` as it takes.
inline void to_three_axes(const Dims& values, int64_t absent, int64_t* three) {
  std::ranges::copy(join(Dims(3 - values.size(), absent), values), three);
}

inline Image image_of(const Tensor& x) {
  Image image{address(x), x.size(0), x.size(1)};
  to_three_axes(x.shape().from(2), 1, image.size);
  return image;
}

}  // namespace pd::cuda
