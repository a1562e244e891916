// The three passes of a convolution, summed directly in float64.
#pragma once

#include "library.h"

namespace sim {

enum class Pass { kForward, kBackwardData, kBackwardFilter };

struct Window {
  std::vector<int64_t> padding, stride, dilation;
  bool flipped = false;  // A true convolution, as opposed to a cross-correlation.
  int64_t groups = 1;
};

struct Convolution {
  Pass pass;
  Window window;
  Array x, w, y;  // With the axes: batch or filter, channel, and those of space.

  // Sets the array that the pass computes to alpha * result + beta * itself.
  void run(int device, double alpha, double beta) const;
};

}  // namespace sim
