#include "backend/cpu/correlation.h"

namespace pd::cpu {
namespace {

struct Axes {
  Axes(const ConvGeometry& geometry, const Tensor& weight)
      : filter(ImageShape(weight).size),
        stride(as_triple(geometry.strides, 1)),
        pad(as_triple(geometry.pads, 0)),
        dilation(as_triple(geometry.dilations, 1)) {}

  Triple filter, stride, pad, dilation;
};

Sweep backward_sweep(const Axes& axes, int axis, int64_t size, int64_t phase) {
  const int64_t stride = axes.stride[axis];
  Sweep sweep{ceil_div(size - phase, stride), 1, phase, stride};
  for (int64_t tap = 0; tap < axes.filter[axis]; ++tap) {
    const int64_t distance = phase + axes.pad[axis] - tap * axes.dilation[axis];
    if (distance % stride == 0) sweep.taps.push_back({tap, distance / stride});
  }
  return sweep;
}

}  // namespace

Correlation forward_correlation(const ConvGeometry& geometry, const Tensor& weight,
                                const Dims& output) {
  const Axes axes(geometry, weight);
  Correlation correlation{.filter = axes.filter};
  for (int axis = 0; axis < 3; ++axis) {
    Sweep& sweep = correlation.axes[axis];
    sweep = {ImageShape(output).size[axis], axes.stride[axis], 0, 1};
    for (int64_t tap = 0; tap < axes.filter[axis]; ++tap) {
      sweep.taps.push_back({tap, tap * axes.dilation[axis] - axes.pad[axis]});
    }
  }
  return correlation;
}

std::vector<Correlation> backward_correlations(const ConvGeometry& geometry, const Tensor& weight,
                                               const Tensor& input) {
  const Axes axes(geometry, weight);
  const Triple size = ImageShape(input).size;
  std::vector<Correlation> correlations{{.filter = axes.filter}};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Correlation> phases;
    for (int64_t phase = 0; phase < std::min(axes.stride[axis], size[axis]); ++phase) {
      for (const Correlation& correlation : correlations) {
        phases.emplace_back(correlation).axes[axis] = backward_sweep(axes, axis, size[axis], phase);
      }
    }
    correlations = std::move(phases);
  }
  return correlations;
}

}  // namespace pd::cpu
