#include "fused/support.h"

#include "autograd/engine.h"
#include "ops/bounds.h"
#include "ops/copy.h"
#include "ops/view.h"

namespace pd {

Tensors differentiate(const Decomposition& decomposition, const GradContext& context) {
  // Fresh nodes keep the derivatives partial when one input was computed from another.
  const Tensors originals(context.saved.begin(), context.saved.begin() + context.needs.size());
  Tensors inputs;
  for (const Tensor& input : originals)
    inputs.push_back(input ? view(input, input.shape()) : input);
  const Tensor result = cast(decomposition(inputs), context.grad().dtype());
  return grad({result}, inputs, {context.grad()},
              {.retain_graph = true, .create_graph = true, .blocked = originals});
}

DType computing_dtype(const Tensor& x) {
  PD_CHECK_AS(InvalidType, is_float(x.dtype()), "the input must be floating-point, but is ",
              x.dtype(), ".");
  return widened(x.dtype());
}

DType kernel_dtype(const Tensor& x) {
  computing_dtype(x);
  return stored_dtype(x.dtype(), x.device());
}

void check_image(const Tensor& x) {
  PD_CHECK(x.ndim() >= 3 && x.ndim() <= 5, "the input must have 3 to 5 axes, but has shape ",
           x.shape(), ".");
}

Tensor as_result(const Tensor& image, DType dtype) {
  return dense(image, dtype, image.ndim() == 3 ? Layout::RowMajor : Layout::ChannelsLast);
}

Tensor along_channels(const Tensor& vector, const Tensor& x) {
  return view(vector, Dims(x.ndim() - 1, 1).with(0, x.size(1)));
}

Tensor checked_ids(const Tensor& ids, int64_t limit, std::optional<int64_t> exempt,
                   const char* noun, ErrorKind error) {
  PD_CHECK(is_integer(ids.dtype()), "each ", noun, " must be an integer, but the dtype is ",
           ids.dtype(), ".");
  Tensor checked = dense(ids.alias(), DType::Int64);
  kernels::check_ids(checked, {limit, exempt, noun, error});
  return checked;
}

}  // namespace pd
