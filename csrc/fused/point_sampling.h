// Bilinear reads at arbitrary points: the step that makes a convolution deformable.
#pragma once

#include "ops/kernels.h"

namespace pd {

// Which partial derivative of the interpolation to take. Being linear along each axis, it has no
// others, so these four close the set under differentiation.
struct Slopes {
  bool along_y = false, along_x = false;
};

// Reads [N, C, H, W] images, with zeros around them, at [N, P, G] points given in pixels. Each of
// G groups of channels has points of its own. The result is [N, P, C].
Tensor sample_points(const Tensor& images, const Tensor& ys, const Tensor& xs);

namespace kernels {

// All are dense and share float32 or float64; images are channels-last. Both add to their results.
inline Kernel<In /*images*/, In /*ys*/, In /*xs*/, Slopes, Out> read_points{"read_points"};
// The adjoint.
inline Kernel<In /*values*/, In /*ys*/, In /*xs*/, Slopes, Out> spread_points{"spread_points"};

}  // namespace kernels
}  // namespace pd
