#include "fused/resample.h"

#include "fused/support.h"
#include "ops/copy.h"

namespace pd {

Taps::Taps(int64_t input_size, const std::vector<std::vector<Tap>>& outputs)
    : input_size(input_size), starts{0} {
  for (const std::vector<Tap>& output : outputs) {
    for (const Tap& tap : output) {
      PD_CHECK(tap.input >= 0 && tap.input < input_size, "input ", tap.input, " is outside [0, ",
               input_size, ").");
      // An infinity must not reach the outputs that give it no weight.
      if (tap.weight != 0) taps.push_back(tap);
    }
    starts.push_back(std::ssize(taps));
  }
}

Taps Taps::transposed() const {
  std::vector<std::vector<Tap>> inputs(input_size);
  for (int64_t output = 0; output < output_size(); ++output) {
    for (int64_t i = starts[output]; i < starts[output + 1]; ++i) {
      inputs[taps[i].input].push_back({output, taps[i].weight});
    }
  }
  return {output_size(), inputs};
}

Tensor resample(const Tensor& input, int64_t axis, const std::shared_ptr<const Taps>& taps) {
  PD_CHECK(axis >= 0 && axis < input.ndim() && input.size(axis) == taps->input_size, "axis ", axis,
           " of shape ", input.shape(), " must have size ", taps->input_size, ".");
  const Layout layout = input.layout();
  const Tensor x = dense(input, computing_dtype(input), layout);
  Dims shape = x.shape();
  shape[axis] = taps->output_size();
  const Tensor result = Tensor::empty(shape, x.dtype(), x.device(), layout);
  if (result.numel()) kernels::resample(x, *taps, dense_strides(shape, layout)[axis], result);
  if (needs_grad(x)) {
    record("resample", {x}, {result}, {}, [=](const GradContext& c) {
      return Tensors{resample(c.grad(), axis, std::make_shared<Taps>(taps->transposed()))};
    });
  }
  return cast(result, input.dtype());
}

}  // namespace pd
