#pragma once

#include "backend/cpu/simd/isa.h"
#include "fused/window.h"

namespace pd::simd {

// The windows of one row of output pixels, over a channels-last image.
struct PoolRow {
  Window depth, height;
  const Window* widths;
  int64_t pixels, image_height, image_width, channels;
};

// An empty window gives minus infinity, at position -1.
template <Isa, class T>
void max_pool_row(const PoolRow& row, const T* image, T* result, int32_t* positions);

template <Isa, class T>
void avg_pool_row(const PoolRow& row, const T* image, T* result);

// The mean of an image, from one sum for each channel.
template <Isa>
void mean_in_order(const float* image, int64_t pixels, int64_t channels, float* result);

// Adds each pixel's share to its window.
template <Isa, class T>
void avg_unpool_row(const PoolRow& row, const T* grad, T* image);

}  // namespace pd::simd
