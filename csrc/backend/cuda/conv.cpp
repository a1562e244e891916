#include "backend/cuda/device/conv.h"

#include "backend/cuda/cudnn.h"
#include "backend/cuda/image.h"
#include "backend/cuda/map.h"

namespace pd::cuda {
namespace {

void convolve(const Convolution& c) {
  if (convolve_by_cudnn(c)) return;
  const Device device = c.input.device();
  const DType dtype = c.input.dtype();
  ConvArguments a{{}, image_of(c.input), image_of(c.output), address(c.weight), c.geometry.groups};
  to_three_axes(c.weight.shape().from(2), 1, a.extent);
  to_three_axes(c.geometry.strides, 1, a.strides);
  to_three_axes(c.geometry.pads, 0, a.pads);
  to_three_axes(c.geometry.dilations, 1, a.dilations);
  if (c.unknown == Unknown::Weight) {
    a.folding = {.kept = c.weight.numel(), .folded = a.output.batch * a.output.area()};
    return launch_fold(device, {"conv", instance("WeightGradient", dtype)}, size_of(widened(dtype)),
                       a.folding);
  }
  const bool is_transposed = c.unknown == Unknown::Input;
  launch(device, {"conv", instance("conv", dtype, is_transposed)},
         grid_for((is_transposed ? c.input : c.output).numel()), a);
}

void conv(const Tensor& x, const Tensor& weight, const Tensor& bias, const ConvGeometry& geometry,
          const Epilogue& epilogue, const Tensor& result) {
  convolve({x, weight, result, geometry, Unknown::Output});
  finish(result, bias, epilogue, result.size(1), result);
}

void conv_transpose(const Tensor& x, const Tensor& weight, const Tensor& bias,
                    const ConvGeometry& geometry, const Epilogue& epilogue, const Tensor& result) {
  convolve({result, weight, x, geometry, Unknown::Input});
  finish(result, bias, epilogue, result.size(1), result);
}

void conv_weight_grad(const Tensor& x, const Tensor& grad, const ConvGeometry& geometry,
                      const Tensor& result) {
  convolve({x, result, grad, geometry, Unknown::Weight});
}

PD_PROVIDE(CUDA, conv);
PD_PROVIDE(CUDA, conv_transpose);
PD_PROVIDE(CUDA, conv_weight_grad);

}  // namespace
}  // namespace pd::cuda
