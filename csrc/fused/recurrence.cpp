#include "fused/recurrence.h"

#include "fused/support.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/join.h"
#include "ops/matmul.h"
#include "ops/reduce.h"
#include "ops/view.h"

namespace pd {
namespace {

// The order of the inputs on the tape. The states come last.
enum Input { kProjected, kWeight, kBias, kLengths, kStates };

int64_t gate_count(Cell cell) { return cell == Cell::Lstm ? 4 : cell == Cell::Gru ? 3 : 1; }

Tensors next_states(Cell cell, const Tensor& projected, const Tensor& recurrent,
                    const Tensors& states) {
  const Dims widths(static_cast<int>(gate_count(cell)), states[0].size(1));
  switch (cell) {
    case Cell::Tanh:
      return {fn::tanh(projected + recurrent)};
    case Cell::Relu:
      return {fn::relu(projected + recurrent)};
    case Cell::Gru: {
      const Tensors x = split(projected, widths, 1), h = split(recurrent, widths, 1);
      const Tensor candidate = fn::tanh(x[2] + fn::sigmoid(x[0] + h[0]) * h[2]);
      return {candidate + fn::sigmoid(x[1] + h[1]) * (states[0] - candidate)};
    }
    case Cell::Lstm: {
      const Tensors gates = split(projected + recurrent, widths, 1);
      const Tensor memory =
          fn::sigmoid(gates[1]) * states[1] + fn::sigmoid(gates[0]) * fn::tanh(gates[2]);
      return {fn::sigmoid(gates[3]) * fn::tanh(memory), memory};
    }
  }
  __builtin_unreachable();
}

// The outputs and then the last states, stacked into one tensor.
Tensor decomposed_recurrence(Cell cell, bool is_reversed, const Tensors& inputs) {
  Tensors frames = unbind(inputs[kProjected], 0), states(inputs.begin() + kStates, inputs.end());
  const Tensor weight = transpose(inputs[kWeight], 0, 1);
  const int64_t steps = std::ssize(frames);
  for (int64_t taken = 0; taken < steps; ++taken) {
    const int64_t step = is_reversed ? steps - 1 - taken : taken;
    Tensors next =
        next_states(cell, frames[step], linear(states[0], weight, inputs[kBias]), states);
    frames[step] = next[0];
    if (inputs[kLengths]) {
      const Tensor is_running = unsqueeze(fn::greater_than(inputs[kLengths], step), 1);
      frames[step] = fn::where(is_running, next[0], 0);
      for (size_t i = 0; i < next.size(); ++i) next[i] = fn::where(is_running, next[i], states[i]);
    }
    states = std::move(next);
  }
  frames.insert(frames.end(), states.begin(), states.end());
  return stack(frames, 0);
}

Tensors decomposed_results(Cell cell, bool is_reversed, const Tensors& inputs) {
  const int state_count = static_cast<int>(inputs.size()) - kStates;
  const Dims sizes = join({inputs[kProjected].size(0)}, Dims(state_count, 1));
  Tensors results = split(decomposed_recurrence(cell, is_reversed, inputs), sizes, 0);
  for (int i = 1; i <= state_count; ++i) results[i] = squeeze(results[i], 0);
  return results;
}

Tensors decomposed_gradients(Cell cell, bool is_reversed, GradContext context) {
  for (size_t i = 1; i < context.grads.size(); ++i)
    context.grads[i] = unsqueeze(context.grads[i], 0);
  context.grads = {concat(context.grads, 0)};
  return differentiate(
      [&](const Tensors& in) { return decomposed_recurrence(cell, is_reversed, in); }, context);
}

Tensors fused_gradients(Cell cell, bool is_reversed, const GradContext& c) {
  const TensorSpan trace = TensorSpan(c.saved).last(3);
  const Tensor &gates = trace[0], &weight = c.saved[kWeight];
  const auto like_gates = [&] {
    return Tensor::empty(gates.shape(), gates.dtype(), gates.device());
  };
  Tensors grads{like_gates(), {}, {}, {}};
  for (const Tensor& last : TensorSpan(c.grads).subspan(1))
    grads.push_back(clone(contiguous(last)));
  const Tensor recurrent = cell == Cell::Gru ? like_gates() : grads[kProjected];
  kernels::recurrence_grad(cell, is_reversed, contiguous(c.grad()), weight, c.saved[kLengths],
                           trace, TensorSpan(grads).subspan(kStates), grads[kProjected], recurrent);
  const Tensor rows = view(recurrent, {-1, weight.size(0)});
  if (c.needs[kWeight]) {
    const Tensor before = slice(trace[1], 0, {is_reversed, gates.size(0) + is_reversed});
    grads[kWeight] = matmul(transpose(rows, 0, 1), view(before, {-1, weight.size(1)}));
  }
  if (c.needs[kBias]) grads[kBias] = sum(rows, {0});
  return grads;
}

Tensors fused_results(Cell cell, bool is_reversed, const Tensors& inputs) {
  const Device device = common_device(inputs);
  const auto empty = [&](const Dims& shape) {
    return Tensor::empty(shape, DType::Float32, device);
  };
  const int64_t steps = inputs[kProjected].size(0);
  const TensorSpan states = TensorSpan(inputs).subspan(kStates);
  const Dims history = join({steps + 1}, states[0].shape());
  const Tensors trace{empty(inputs[kProjected].shape()), empty(history), empty(history)};
  for (size_t i = 0; i < states.size(); ++i) {
    kernels::copy(states[i], select(trace[1 + i], 0, is_reversed ? steps : 0));
  }
  Tensors results{empty(history.with(0, steps))};
  kernels::recurrence(cell, is_reversed, inputs[kProjected], inputs[kWeight], inputs[kBias],
                      inputs[kLengths], trace, results[0]);
  for (size_t i = 0; i < states.size(); ++i) {
    results.push_back(clone(select(trace[1 + i], 0, is_reversed ? 0 : steps)));
  }
  if (any_needs_grad(inputs)) {
    Tensors saved = inputs;
    saved.insert(saved.end(), trace.begin(), trace.end());
    record("recurrence", inputs, results, saved, [=](const GradContext& c) {
      return grad_enabled() ? decomposed_gradients(cell, is_reversed, c)
                            : fused_gradients(cell, is_reversed, c);
    });
  }
  return results;
}

}  // namespace

Tensors recurrence(Cell cell, const Tensor& projected, const Tensors& states, const Tensor& weight,
                   const Tensor& bias, const Tensor& lengths, bool is_reversed) {
  PD_CHECK(projected.ndim() == 3 && weight.ndim() == 2 && projected.size(2) == weight.size(0) &&
               weight.size(0) == gate_count(cell) * weight.size(1) &&
               bias.shape() == weight.shape().first(1),
           "projected inputs of shape ", projected.shape(), ", recurrent weights of shape ",
           weight.shape(), " and a bias of shape ", bias.shape(), " do not fit ", gate_count(cell),
           " gates.");
  const int64_t steps = projected.size(0), batch = projected.size(1);
  const DType dtype = computing_dtype(projected);
  Tensors inputs{dense(projected, dtype), dense(weight, dtype), dense(bias, dtype), {}};
  if (lengths) {
    PD_CHECK(lengths.shape() == Dims{batch}, "sequence_length has shape ", lengths.shape(),
             ", not [", batch, "].");
    inputs[kLengths] = checked_ids(lengths, steps + 1, std::nullopt, "sequence_length");
  }
  const size_t state_count = cell == Cell::Lstm ? 2 : 1;
  const Dims state_shape{batch, weight.size(1)};
  PD_CHECK(states.size() == state_count, "expected ", state_count, " states, but got ",
           states.size(), ".");
  for (const Tensor& state : states) {
    PD_CHECK(state.shape() == state_shape, "a state has shape ", state.shape(), ", not ",
             state_shape, ".");
    inputs.push_back(cast(state, dtype));
  }
  const bool fuses = dtype == DType::Float32 && projected.numel() > 0;
  Tensors results = (fuses ? fused_results : decomposed_results)(cell, is_reversed, inputs);
  for (Tensor& result : results) result = cast(result, projected.dtype());
  return results;
}

}  // namespace pd
