#include "backend/cuda/device/recurrence.h"

#include "backend/cuda/launch.h"
#include "backend/cuda/matmul.h"
#include "fused/recurrence.h"
#include "ops/view.h"

namespace pd::cuda {
namespace {

Tensor frame(const Tensor& x, int64_t step) { return x.alias(selected(x.geometry(), 0, step)); }

CellArguments cell_at(int64_t step, bool is_reversed, const Tensor& lengths, TensorSpan trace) {
  const auto at = [&](int part, int64_t index) {
    return address<float>(frame(trace[part], index));
  };
  const int64_t before = step + is_reversed, after = step + !is_reversed;
  return {
      trace[0].size(1),
      step,
      trace[0].size(2),
      address<int64_t>(lengths),
      {trace[1].size(2), at(0, step), at(1, before), at(2, before), at(1, after), at(2, after)}};
}

void launch_cell(Device device, const char* function, Cell cell, const CellArguments& a) {
  launch(device, {"recurrence", instance(function, enumerator("Cell", cell))},
         grid_for(a.batch * a.row.width), a);
}

void recurrence(Cell cell, bool is_reversed, const Tensor& projected, const Tensor& weight,
                const Tensor& bias, const Tensor& lengths, TensorSpan trace,
                const Tensor& outputs) {
  const Tensor transposed = weight.alias(permuted(weight.geometry(), {1, 0}));
  const int64_t steps = projected.size(0);
  for (int64_t taken = 0; taken < steps; ++taken) {
    const int64_t step = is_reversed ? steps - 1 - taken : taken;
    multiply(frame(trace[1], step + is_reversed), transposed, bias, false, frame(trace[0], step));
    CellArguments a = cell_at(step, is_reversed, lengths, trace);
    a.projected = address<float>(frame(projected, step));
    a.output = address<float>(frame(outputs, step));
    launch_cell(outputs.device(), "cell_step", cell, a);
  }
}

void recurrence_grad(Cell cell, bool is_reversed, const Tensor& grad, const Tensor& weight,
                     const Tensor& lengths, TensorSpan trace, TensorSpan state_grads,
                     const Tensor& projected_grad, const Tensor& recurrent_grad) {
  const int64_t steps = grad.size(0);
  for (int64_t taken = 0; taken < steps; ++taken) {
    const int64_t step = is_reversed ? taken : steps - 1 - taken;
    const Tensor recurrent = frame(recurrent_grad, step);
    CellArguments a = cell_at(step, is_reversed, lengths, trace);
    a.grads = {address<float>(frame(grad, step)), address<float>(state_grads.front()),
               address<float>(state_grads.back()), address<float>(frame(projected_grad, step)),
               address<float>(recurrent)};
    launch_cell(grad.device(), "cell_step_grad", cell, a);
    multiply(recurrent, weight, {}, true, state_grads.front());
  }
}

PD_PROVIDE(CUDA, recurrence);
PD_PROVIDE(CUDA, recurrence_grad);

}  // namespace
}  // namespace pd::cuda
