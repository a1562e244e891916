// Channels-last images. One with fewer than three spatial axes has leading ones of size 1.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

struct Pixel {
  int64_t sample, at[3];
};

struct Image {
  void* data;
  int64_t batch, channels, size[3];

  int64_t area() const { return size[0] * size[1] * size[2]; }
  int64_t count() const { return batch * area() * channels; }
  int64_t position(int64_t d, int64_t h, int64_t w) const {
    return (d * size[1] + h) * size[2] + w;
  }
  int64_t offset(int64_t sample, int64_t position) const {
    return (sample * area() + position) * channels;
  }

  Pixel pixel(int64_t number) const {
    const int64_t line = number / size[2], plane = line / size[1];
    return {plane / size[0], {plane % size[0], line % size[1], number % size[2]}};
  }
};

#ifdef __CUDACC_RTC__

// Calls body(offset, pixel, first channel) for each pack of channels.
template <int kWidth, class Body>
void for_each_pack(const Image& image, Body body) {
  for_each(image.count() / kWidth, [&](int64_t pack) {
    const int64_t offset = pack * kWidth;
    body(offset, image.pixel(offset / image.channels), offset % image.channels);
  });
}

// Calls body(d, h, w) throughout three ranges, each with a `begin` and an `end`.
template <class Range, class Body>
void for_each_within(const Range& depth, const Range& height, const Range& width, Body body) {
#pragma unroll 1
  for (int64_t d = depth.begin; d < depth.end; ++d) {
#pragma unroll 1
    for (int64_t h = height.begin; h < height.end; ++h) {
#pragma unroll 1
      for (int64_t w = width.begin; w < width.end; ++w) body(d, h, w);
    }
  }
}

#endif

}  // namespace pd::cuda
