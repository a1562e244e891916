#include "fused/point_sampling.h"

#include "fused/support.h"
#include "ops/copy.h"
#include "ops/elementwise.h"
#include "ops/reduce.h"
#include "ops/view.h"

namespace pd {
namespace {

// The linear map from images to the values at some points, or its adjoint.
struct Sampling {
  Dims image_shape;
  Slopes slopes;

  Tensor apply(const Tensor& input, const Tensor& ys, const Tensor& xs, bool adjoint) const {
    const Layout layouts[] = {Layout::ChannelsLast, Layout::RowMajor};
    const Tensor source = dense(input, ys.dtype(), layouts[adjoint]);
    const Dims shape = adjoint ? image_shape : Dims{ys.size(0), ys.size(1), image_shape[1]};
    const Tensor result = Tensor::empty(shape, ys.dtype(), source.device(), layouts[!adjoint]);
    set_value(result, 0.0);
    (adjoint ? kernels::spread_points : kernels::read_points)(source, ys, xs, slopes, result);
    if (needs_grad(source, ys, xs)) {
      record("sample_points", {source, ys, xs}, {result}, {source, ys, xs},
             [*this, adjoint](const GradContext& c) { return gradients(c, adjoint); });
    }
    return result;
  }

  Tensors gradients(const GradContext& c, bool adjoint) const {
    const Tensor &ys = c.saved[1], &xs = c.saved[2];
    const Tensor& images = adjoint ? c.grad() : c.saved[0];
    const Tensor& values = adjoint ? c.saved[0] : c.grad();
    const auto along = [&](Slopes steeper) {
      const Tensor products = values * Sampling{image_shape, steeper}.apply(images, ys, xs, false);
      const int64_t groups = ys.size(2);
      return sum(view(products, {ys.size(0), ys.size(1), groups, image_shape[1] / groups}), {3});
    };
    return {c.needs[0] ? apply(c.grad(), ys, xs, !adjoint) : Tensor(),
            c.needs[1] && !slopes.along_y ? along({true, slopes.along_x}) : Tensor(),
            c.needs[2] && !slopes.along_x ? along({slopes.along_y, true}) : Tensor()};
  }
};

}  // namespace

Tensor sample_points(const Tensor& images, const Tensor& ys, const Tensor& xs) {
  PD_CHECK(images.ndim() == 4 && ys.ndim() == 3 && ys.shape() == xs.shape() &&
               ys.size(0) == images.size(0) && ys.size(2) > 0 && images.size(1) % ys.size(2) == 0,
           "points of shapes ", ys.shape(), " and ", xs.shape(), " do not suit images of shape ",
           images.shape(), ".");
  common_device({images, ys, xs});
  const DType dtype = computing_dtype(images);
  const Sampling sampling{images.shape(), {}};
  return cast(sampling.apply(images, dense(ys, dtype), dense(xs, dtype), false), images.dtype());
}

}  // namespace pd
