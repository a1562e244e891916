// The loops over pairs of boxes in detection models. A box is (left, top, right, bottom); with
// `inclusive`, the last row and column belong to it. None of these has a gradient.
#pragma once

#include <optional>

#include "ops/kernels.h"

namespace pd {

struct Suppression {
  double threshold;
  // Multiplies the threshold after each box that is kept, while it is above one half.
  double eta;
  bool inclusive;
};

// Whether each of the [N, 4] boxes is kept: not if it overlaps a kept one before it by more than
// the threshold. Only boxes within one run of equal `groups`, which may be absent, compete.
Tensor suppress(const Tensor& boxes, const Tensor& groups, const Suppression& rule);

// Matrix NMS (Wang et al., 2020): the factor by which the boxes before it in its group lower each
// box's score. The decay is Gaussian if there is a sigma, and else linear.
Tensor overlap_decay(const Tensor& boxes, const Tensor& groups, std::optional<double> sigma,
                     bool inclusive);

// For [N, M, 4] boxes, each one's largest overlap with the [N, K, 4] `others`.
Tensor best_overlap(const Tensor& boxes, const Tensor& others);

namespace kernels {

// Boxes are dense float32 or float64, and groups dense int64.
inline Kernel<In, In /*groups*/, const Suppression&, Out> suppress{"suppress"};
inline Kernel<In, In /*groups*/, std::optional<double>, bool, Out> overlap_decay{"overlap_decay"};
inline Kernel<In, In /*others*/, Out> best_overlap{"best_overlap"};

}  // namespace kernels
}  // namespace pd
