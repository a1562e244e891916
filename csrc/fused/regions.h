// Pooling over regions of interest. `boxes` is [R, 4], in the order of the images of `x`, and
// `counts` says how many belong to each. Every box is cut into a grid of bins.
#pragma once

#include "ops/kernels.h"

namespace pd {

struct RegionGrid {
  enum class Rule {
    Aligned,            // RoI align, with pixels' middles at half-integers.
    Unaligned,          // RoI align as first published.
    PositionSensitive,  // R-FCN: whole pixels, and each bin reads channels of its own.
    Maximum,            // Fast R-CNN: whole pixels.
  };

  Rule rule;
  int64_t rows, columns;
  double scale;     // From the boxes' coordinates to those of `x`.
  int64_t samples;  // Along each side of a bin of RoI align; 0 or less for about one a pixel.

  int64_t channels_per_output() const {
    return rule == Rule::PositionSensitive ? rows * columns : 1;
  }
};

// [R, C, rows, columns]. No gradient flows to the boxes.
Tensor pool_regions(const Tensor& x, const Tensor& boxes, const Tensor& counts,
                    const RegionGrid& grid);

namespace kernels {

// The first two add to their results.
// Images and bins are dense and channels-last, and share float32 or float64 with the dense boxes.
// Counts are dense int64, and kernels check them.
inline Kernel<In /*x*/, In /*boxes*/, In /*counts*/, const RegionGrid&, Out> average_regions{
    "average_regions"};
// The adjoint.
inline Kernel<In /*bins*/, In /*boxes*/, In /*counts*/, const RegionGrid&, Out> spread_regions{
    "spread_regions"};
// For each bin, the int64 offset in `x` of its largest element, or -1 if it is empty.
inline Kernel<In /*x*/, In /*boxes*/, In /*counts*/, const RegionGrid&, Out> find_region_maxima{
    "find_region_maxima"};

}  // namespace kernels
}  // namespace pd
