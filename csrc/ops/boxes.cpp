#include "ops/boxes.h"

#include "ops/copy.h"
#include "ops/creation.h"

namespace pd {
namespace {

Tensor checked_boxes(const Tensor& boxes, int ndim) {
  PD_CHECK(boxes.ndim() == ndim && boxes.size(-1) == 4, "the boxes must have ", ndim,
           " axes, the last of size 4, but have shape ", boxes.shape(), ".");
  return dense(boxes.alias(), boxes.dtype() == DType::Float64 ? DType::Float64 : DType::Float32);
}

Tensor checked_groups(const Tensor& groups, const Tensor& boxes) {
  if (!groups) return zeros({boxes.size(0)}, DType::Int64, boxes.device());
  PD_CHECK(groups.ndim() == 1 && groups.size(0) == boxes.size(0), "each of ", boxes.size(0),
           " boxes needs a group, but the groups have shape ", groups.shape(), ".");
  return dense(groups.alias(), DType::Int64);
}

}  // namespace

Tensor suppress(const Tensor& input, const Tensor& groups, const Suppression& rule) {
  const Tensor boxes = checked_boxes(input, 2);
  const Tensor kept = Tensor::empty({boxes.size(0)}, DType::Bool, common_device({boxes, groups}));
  kernels::suppress(boxes, checked_groups(groups, boxes), rule, kept);
  return kept;
}

Tensor overlap_decay(const Tensor& input, const Tensor& groups, std::optional<double> sigma,
                     bool inclusive) {
  const Tensor boxes = checked_boxes(input, 2);
  const Tensor decay =
      Tensor::empty({boxes.size(0)}, boxes.dtype(), common_device({boxes, groups}));
  kernels::overlap_decay(boxes, checked_groups(groups, boxes), sigma, inclusive, decay);
  return decay;
}

Tensor best_overlap(const Tensor& input, const Tensor& other_input) {
  const Tensor boxes = checked_boxes(input, 3);
  const Tensor others = cast(checked_boxes(other_input, 3), boxes.dtype());
  PD_CHECK(boxes.size(0) == others.size(0), "boxes of shapes ", boxes.shape(), " and ",
           others.shape(), " are not for the same number of images.");
  const Tensor best =
      Tensor::empty({boxes.size(0), boxes.size(1)}, boxes.dtype(), common_device({boxes, others}));
  kernels::best_overlap(boxes, others, best);
  return best;
}

}  // namespace pd
