#pragma once

#include "backend/cpu/simd/finish.h"

namespace pd::simd {

// Neighbouring pixels that share their taps. Offsets and steps count elements.
struct PixelRun {
  struct Tap {
    int64_t source, filter;
  };

  const Tap* taps;
  int64_t tap_count, pixels, channels, source_step, target, target_step;
  // The taps come in groups of this many that read neighbouring pixels, from left to right.
  int64_t tap_width;
};

// The bias may be null. `finish` is for the first element of the target.
template <Isa, class T>
void filter_pixels(const PixelRun& run, const T* source, const T* filters, const T* bias,
                   const Finish& finish, T* target);

template <Isa, class T>
void add_filter_grad(const PixelRun& run, const T* source, const T* grad, T* filter_grads);

}  // namespace pd::simd
