// Convolution with one filter on each channel, where a matrix product has nothing to gain. It is
// bound by memory, so it reads the image where it lies, with no padded copy.
#pragma once

#include "backend/cpu/correlation.h"
#include "backend/cpu/simd/depthwise.h"

namespace pd::cpu {

// Cuts each row of a correlation into runs of pixels that have the same taps inside the image. Rows
// are numbered through batch, depth and height.
class PixelRuns {
 public:
  using Visit = FunctionRef<void(const simd::PixelRun&)>;

  PixelRuns(const ImageShape& source, const Correlation& correlation, const ImageShape& target);

  int64_t rows() const;
  int64_t grain() const;

  // For images that are dense.
  void for_each(int64_t first_row, int64_t end_row, Visit visit) const;
  // For one row, which is written at the offset `to`. `locate` gives the offset of a source row.
  void for_each(int64_t row, FunctionRef<int64_t(int64_t)> locate, int64_t to, Visit visit) const;

 private:
  struct Run {
    int64_t start, size;
    size_t first_tap, end_tap;  // Along the width.
  };

  bool is_inside(int axis, int64_t step, const Sweep::Tap& tap) const;

  ImageShape source_, target_;
  Correlation correlation_;
  std::vector<Run> runs_;
  bool are_taps_adjacent_;
};

// A weight as [taps, channels], which is how the loops want it laid out.
Tensor filters_by_tap(const Tensor& weight);

// The bias and the finisher may be null.
template <class T>
void filter_run(const simd::PixelRun& run, const T* source, const T* filters, const T* bias,
                const Finisher* finisher, const simd::Finish& start, T* target) {
  PD_SIMD(filter_pixels, T)(run, source, filters, bias, start, target);
  if constexpr (std::is_same_v<T, float>) {
    if (finisher)
      finisher->finish_rest(target + run.target, run.pixels, run.target_step, run.channels);
  }
}

void depthwise(const Tensor& source, const Tensor& weight, const Tensor& bias,
               std::span<const Correlation> correlations, const Finisher* finisher,
               const Tensor& target);
void depthwise_weight_grad(const Tensor& x, const Tensor& grad, const Correlation& correlation,
                           const Tensor& result);

}  // namespace pd::cpu
