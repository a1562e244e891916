#include "backend/cuda/device/norm.h"

#include "backend/cuda/map.h"
#include "fused/kernels.h"

namespace pd::cuda {
namespace {

// Folds the rows of `x`, and of the optional `grad`, by one of the rules in device/norm.h.
void sum_columns(const char* rule, const Tensor& x, const Tensor& grad, ColumnArguments a) {
  const int64_t columns = x.size(1), rows = x.numel() / columns;
  const int width = pack_width(columns, {x, grad});
  a.folding = {.kept = columns / width, .folded = rows};
  a.rows = {rows, columns};
  a.x = address(x);
  a.grad = address(grad);
  launch_fold(x.device(), {"norm", instance(rule, x.dtype(), width)}, 2 * width * sizeof(float),
              a.folding);
}

void channel_moments(const Tensor& x, const Tensor& mean, const Tensor& variance) {
  sum_columns("ChannelMoments", x, {},
              {.first = address<float>(mean), .second = address<float>(variance)});
}

void batch_norm(const Tensor& x, const Epilogue& epilogue, const Tensor& result) {
  finish(x, {}, epilogue, x.size(1), result);
}

void batch_norm_grad(const Tensor& grad, const Tensor& x, const Tensor& mean, const Tensor& inv_std,
                     const Tensor& scale, bool has_batch_stats, const Tensor& x_grad,
                     const Tensor& weight_grad, const Tensor& bias_grad) {
  const auto vector = [&] { return Tensor::empty(mean.shape(), DType::Float32, x.device()); };
  const Tensor slope = vector(), offset = vector();
  sum_columns("BatchNormSums", x, grad,
              {.first = address<float>(bias_grad),
               .second = address<float>(weight_grad),
               .mean = address<float>(mean),
               .inv_std = address<float>(inv_std),
               .scale = address<float>(scale),
               .slope = address<float>(slope),
               .offset = address<float>(offset)});
  if (!x_grad) return;
  const auto spread = [&](const Tensor& v) {
    const Dims shape = Dims(x.ndim() - 1, 1).with(0, v.numel());
    return v.alias({shape, row_major_strides(shape), v.offset()});
  };
  if (!has_batch_stats) {
    return apply_chain({{Functor::multiply, {0, 1}}}, DType::Float32, Tensors{grad, spread(scale)},
                       x_grad);
  }
  apply_chain({{Functor::subtract, {2, 3}},
               {Functor::multiply_add, {~0, 4, 5}},
               {Functor::multiply_add, {0, 1, ~1}}},
              DType::Float32,
              Tensors{grad, spread(scale), x, spread(mean), spread(slope), spread(offset)}, x_grad);
}

void layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon,
                bool is_centred, const Tensor& result, const Tensor& moments) {
  const RowPlan plan{x, result};
  plan.launch("norm", "layer_norm",
              LayerNormArguments{plan.rows, address(x), nullptr, address<float>(weight),
                                 address<float>(bias), address<float>(moments), address(result),
                                 static_cast<float>(epsilon), is_centred});
}

void layer_norm_grad(const Tensor& grad, const Tensor& x, const Tensor& weight,
                     const Tensor& moments, bool is_centred, const Tensor& x_grad,
                     const Tensor& weight_grad, const Tensor& bias_grad) {
  const RowPlan plan{x, grad, x_grad};
  plan.launch("norm", "layer_norm_grad",
              LayerNormArguments{plan.rows, address(x), address(grad), address<float>(weight),
                                 nullptr, address<float>(moments), address(x_grad), 0, is_centred});
  sum_columns("LayerNormSums", x, grad,
              {.first = address<float>(bias_grad),
               .second = address<float>(weight_grad),
               .moments = address<float>(moments)});
}

PD_PROVIDE(CUDA, channel_moments);
PD_PROVIDE(CUDA, batch_norm);
PD_PROVIDE(CUDA, batch_norm_grad);
PD_PROVIDE(CUDA, layer_norm);
PD_PROVIDE(CUDA, layer_norm_grad);

}  // namespace
}  // namespace pd::cuda
