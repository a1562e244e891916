#include "fused/regions.h"

#include "fused/support.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/view.h"

namespace pd {
namespace {

// The linear map from images to the averages of their bins, or its adjoint. Each is the other's
// gradient.
struct Averaging {
  RegionGrid grid;
  Dims image_shape, bins_shape;

  Tensor apply(const Tensor& input, const Tensor& boxes, const Tensor& counts, bool adjoint) const {
    const Tensor source = dense(input, boxes.dtype(), Layout::ChannelsLast);
    const Tensor result = Tensor::empty(adjoint ? image_shape : bins_shape, source.dtype(),
                                        source.device(), Layout::ChannelsLast);
    set_value(result, 0.0);
    (adjoint ? kernels::spread_regions : kernels::average_regions)(source, boxes, counts, grid,
                                                                   result);
    if (needs_grad(source)) {
      record("pool_regions", {source}, {result}, {boxes, counts},
             [*this, adjoint](const GradContext& c) {
               return Tensors{apply(c.grad(), c.saved[0], c.saved[1], !adjoint)};
             });
    }
    return result;
  }
};

Tensor maxima(const Tensor& input, const Tensor& boxes, const Tensor& counts,
              const RegionGrid& grid, const Dims& shape) {
  const Tensor x = dense(input, boxes.dtype(), Layout::ChannelsLast);
  const Tensor offsets = Tensor::empty(shape, DType::Int64, x.device(), Layout::ChannelsLast);
  kernels::find_region_maxima(x, boxes, counts, grid, offsets);
  const Tensor values = gather(view(permute(x, {0, 2, 3, 1}), {x.numel()}), 0, Tensors{offsets});
  return fn::where(fn::less_than(offsets, 0), 0.0, values);
}

}  // namespace

Tensor pool_regions(const Tensor& x, const Tensor& box_input, const Tensor& count_input,
                    const RegionGrid& grid) {
  PD_CHECK(x.ndim() == 4 && x.size(2) > 0 && x.size(3) > 0,
           "x must be [N, C, H, W] with H and W above 0, but has shape ", x.shape(), ".");
  PD_CHECK(box_input.ndim() == 2 && box_input.size(1) == 4,
           "boxes must have shape [R, 4], but has shape ", box_input.shape(), ".");
  PD_CHECK(is_integer(count_input.dtype()) && count_input.shape() == Dims{x.size(0)},
           "boxes_num must hold an integer for each of ", x.size(0), " images, but is ",
           count_input.dtype(), " of shape ", count_input.shape(), ".");
  PD_CHECK(std::min(grid.rows, grid.columns) > 0 && std::max(grid.rows, grid.columns) < 1 << 30,
           "output_size must be positive and below 2^30, but is [", grid.rows, ", ", grid.columns,
           "].");
  PD_CHECK(grid.scale > 0, "spatial_scale must be positive, but is ", grid.scale, ".");
  PD_CHECK(grid.samples <= 1 << 16, "sampling_ratio must be at most 65536, but is ", grid.samples,
           ".");
  PD_CHECK(x.size(1) % grid.channels_per_output() == 0, "the ", x.size(1),
           " channels of x must be a multiple of the ", grid.channels_per_output(), " bins.");
  common_device({x, box_input, count_input});
  const Tensor boxes = dense(box_input.alias(), computing_dtype(x));
  const Tensor counts = dense(count_input.alias(), DType::Int64);
  const Dims shape{boxes.size(0), x.size(1) / grid.channels_per_output(), grid.rows, grid.columns};
  const Tensor bins = grid.rule == RegionGrid::Rule::Maximum
                          ? maxima(x, boxes, counts, grid, shape)
                          : Averaging{grid, x.shape(), shape}.apply(x, boxes, counts, false);
  return cast(bins, x.dtype());
}

}  // namespace pd
