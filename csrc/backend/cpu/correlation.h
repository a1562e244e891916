// Every pass of a convolution is a correlation: each target pixel is a weighted sum of source
// pixels at fixed shifts. The forward pass is one; the gradient of the input is one for each phase
// of the stride, so that no work goes into the zeros between strided pixels.
#pragma once

#include <vector>

#include "backend/cpu/epilogue.h"
#include "backend/cpu/image.h"
#include "fused/kernels.h"

namespace pd::cpu {

// Along one axis, step i reads the source at i * source_step + shift for each tap, and writes the
// target at target_start + i * target_step.
struct Sweep {
  struct Tap {
    int64_t index;  // In the filter.
    int64_t shift;
  };

  int64_t count, source_step, target_start, target_step;
  std::vector<Tap> taps;
};

struct Correlation {
  std::array<Sweep, 3> axes;
  Triple filter;

  int64_t filter_size() const { return filter[0] * filter[1] * filter[2]; }

  // Calls visit(index in the flattened filter, shifts).
  template <class Visit>
  void for_each_tap(Visit visit) const {
    for (const Sweep::Tap& d : axes[0].taps) {
      for (const Sweep::Tap& h : axes[1].taps) {
        for (const Sweep::Tap& w : axes[2].taps) {
          visit((d.index * filter[1] + h.index) * filter[2] + w.index,
                Triple{d.shift, h.shift, w.shift});
        }
      }
    }
  }
};

Correlation forward_correlation(const ConvGeometry& geometry, const Tensor& weight,
                                const Dims& output);
std::vector<Correlation> backward_correlations(const ConvGeometry& geometry, const Tensor& weight,
                                               const Tensor& input);

}  // namespace pd::cpu
