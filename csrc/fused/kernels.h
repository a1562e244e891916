// The kernels under the fused operators. Every operand is dense, and images are channels-last.
// On a GPU, activations and filters may be in a half format where float32 is named.
#pragma once

#include "fused/update_rule.h"
#include "fused/window.h"
#include "ops/kernels.h"

namespace pd {

// One entry for each spatial axis. The padding after the image follows from the result's size.
struct ConvGeometry {
  Dims strides, pads, dilations;
  int64_t groups;
  bool is_weight_fixed = false;  // Not being trained, so that its prepared form will last.
};

inline bool is_depthwise(const Tensor& weight, int64_t groups) {
  return groups > 1 && weight.size(0) == groups && weight.size(1) == 1;
}

// The arguments of one `conv` of two spatial axes, and the shape of its result.
struct ConvStage {
  Tensor weight, bias;
  ConvGeometry geometry;
  Epilogue epilogue;
  Dims shape;

  // From the first to the last that one row of the result reads.
  int64_t rows_read() const { return (weight.size(2) - 1) * geometry.dilations[0] + 1; }
};

// Each stage is depthwise, or else 1 x 1 with no stride, padding or groups. Only plans make these.
struct ConvChain {
  std::vector<ConvStage> stages;

  static void visit(auto& self, auto each) {
    for (auto& stage : self.stages) each(stage.weight), each(stage.bias), each(stage.epilogue);
  }
};

// For each spatial axis, the window of each output position.
struct Windows {
  std::vector<std::vector<Window>> axes;
};

namespace kernels {

// float32 or float64. Weights are row-major, and the bias is optional.
inline Kernel<In /*x*/, In /*weight*/, In /*bias*/, const ConvGeometry&, const Epilogue&, Out> conv{
    "conv"};
inline Kernel<In, In, In, const ConvGeometry&, const Epilogue&, Out> conv_transpose{
    "conv_transpose"};
inline Kernel<In /*x*/, In /*grad*/, const ConvGeometry&, Out> conv_weight_grad{"conv_weight_grad"};
// float32, not empty, and on the CPU.
inline Kernel<In, const ConvChain&, Out> conv_chain{"conv_chain"};

// float32 or float64; positions are int32. `avg_pool_grad` adds to its result.
inline Kernel<In, const Windows&, Out, Out /*positions*/> max_pool{"max_pool"};
inline Kernel<In /*grad*/, In /*positions*/, Out> max_pool_grad{"max_pool_grad"};
inline Kernel<In, const Windows&, Out> avg_pool{"avg_pool"};
inline Kernel<In /*grad*/, const Windows&, Out> avg_pool_grad{"avg_pool_grad"};
// float32, not empty, and on the CPU.
inline Kernel<In, Out> running_mean{"running_mean"};

// From here on, float32 and not empty. The scale is weight / std; x_grad is optional.
inline Kernel<In, Out /*mean*/, Out /*variance*/> channel_moments{"channel_moments"};
inline Kernel<In, const Epilogue& /*with a mean*/, Out> batch_norm{"batch_norm"};
inline Kernel<In /*grad*/, In /*x*/, In /*mean*/, In /*1 / std*/, In /*scale*/,
              bool /*from this batch*/, Out /*x_grad*/, Out /*weight_grad*/, Out /*bias_grad*/>
    batch_norm_grad{"batch_norm_grad"};

// x is [rows, length], and the moments are [rows, 2]. Weight and bias are optional.
inline Kernel<In, In /*weight*/, In /*bias*/, double /*epsilon*/, bool /*centred*/, Out,
              Out /*moments*/>
    layer_norm{"layer_norm"};
inline Kernel<In /*grad*/, In /*x*/, In /*weight*/, In /*moments*/, bool /*centred*/,
              Out /*x_grad*/, Out /*weight_grad*/, Out /*bias_grad*/>
    layer_norm_grad{"layer_norm_grad"};

// Along the last axis.
inline Kernel<In, bool /*log*/, Out> softmax{"softmax"};
inline Kernel<In /*grad*/, In /*result*/, bool /*log*/, Out> softmax_grad{"softmax_grad"};
// Labels are int64, and the normalizers are [rows, 2].
inline Kernel<In /*logits*/, In /*labels*/, int64_t /*ignored*/, Out, Out /*normalizers*/>
    cross_entropy{"cross_entropy"};
inline Kernel<In /*grad*/, In /*logits*/, In /*labels*/, int64_t, In /*normalizers*/, Out>
    cross_entropy_grad{"cross_entropy_grad"};

// The mask follows the order of memory.
inline Kernel<In, In /*key*/, double /*p*/, double /*scale*/, Out> dropout{"dropout"};

// For each parameter in turn: it, its gradient and its state, all float32 or all float64.
// Nothing changes if the optional veto, a 0-d bool, is true. If there are scalars, they are two for
// each parameter, in its dtype, and the factors have yet to allow for them.
inline Kernel<UpdateRule, Outs, std::span<const UpdateFactors>, In /*veto*/, TensorSpan /*scalars*/>
    optimizer_step{"optimizer_step"};

}  // namespace kernels
}  // namespace pd
