#pragma once

#include <array>

#include "core/tensor.h"

namespace pd::cpu {

// Sizes along depth, height and width. Lower ranks have leading ones.
using Triple = std::array<int64_t, 3>;

inline Triple as_triple(const Dims& values, int64_t padding) {
  Triple triple{padding, padding, padding};
  std::copy(values.begin(), values.end(), triple.end() - values.size());
  return triple;
}

// A dense channels-last tensor with one to three spatial axes, seen as having three.
struct ImageShape {
  explicit ImageShape(const Dims& shape)
      : batch(shape[0]), channels(shape[1]), size(as_triple(shape.from(2), 1)) {}
  explicit ImageShape(const Tensor& x) : ImageShape(x.shape()) {}

  int64_t row_size() const { return size[2] * channels; }
  int64_t pixels() const { return size[0] * size[1] * size[2]; }
  // Of a pixel within one image.
  int64_t position(int64_t d, int64_t h, int64_t w) const {
    return (d * size[1] + h) * size[2] + w;
  }

  int64_t batch, channels;
  Triple size;
};

}  // namespace pd::cpu
