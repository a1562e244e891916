// The gates of a recurrent cell, for the loops of every device. for_each_unit(body) calls body(j)
// for some units of the row, which are independent of each other.
#pragma once

#include "fused/cell.h"
#include "ops/scalar_math.h"

namespace pd::PD_ISA::math {

PD_INLINE float sigmoid_slope(float y) { return y * (1 - y); }
PD_INLINE float tanh_slope(float y) { return 1 - y * y; }

template <class Loop>
PD_INLINE void cell_step(Cell cell, const float* projected, CellRow row, Loop for_each_unit) {
  const int64_t n = row.width;
  float* const gates = row.gates;
  const auto total = [=](int64_t j) { return projected[j] + gates[j]; };
  const auto open = [=](int gate) {
    for_each_unit([=](int64_t j) { gates[gate * n + j] = sigmoid(total(gate * n + j)); });
  };
  switch (cell) {
    case Cell::Tanh:
      return for_each_unit([=](int64_t j) { row.hidden[j] = tanh(total(j)); });
    case Cell::Relu:
      return for_each_unit([=](int64_t j) { row.hidden[j] = total(j) > 0 ? total(j) : 0; });
    case Cell::Gru:
      open(0), open(1);
      return for_each_unit([=](int64_t j) {
        const float candidate = tanh(projected[2 * n + j] + gates[j] * gates[2 * n + j]);
        row.memory[j] = candidate;
        row.hidden[j] = candidate + gates[n + j] * (row.hidden_before[j] - candidate);
      });
    case Cell::Lstm:
      open(0), open(1), open(3);
      for_each_unit([=](int64_t j) {
        gates[2 * n + j] = tanh(total(2 * n + j));
        row.memory[j] = gates[n + j] * row.memory_before[j] + gates[j] * gates[2 * n + j];
      });
      return for_each_unit(
          [=](int64_t j) { row.hidden[j] = gates[3 * n + j] * tanh(row.memory[j]); });
  }
}

template <class Loop>
PD_INLINE void cell_step_grad(Cell cell, CellRow row, CellRowGrads d, Loop for_each_unit) {
  const int64_t n = row.width;
  const float* const gates = row.gates;
  const auto take = [=](int64_t j) {
    const float grad = d.output[j] + d.hidden[j];
    d.hidden[j] = 0;
    return grad;
  };
  switch (cell) {
    case Cell::Tanh:
      return for_each_unit(
          [=](int64_t j) { d.projected[j] = take(j) * tanh_slope(row.hidden[j]); });
    case Cell::Relu:
      return for_each_unit([=](int64_t j) {
        const float grad = take(j);
        d.projected[j] = row.hidden[j] > 0 ? grad : 0;
      });
    case Cell::Gru:
      return for_each_unit([=](int64_t j) {
        const float grad = take(j), reset = gates[j], keep = gates[n + j],
                    candidate = row.memory[j];
        const float inner = grad * (1 - keep) * tanh_slope(candidate);
        d.projected[j] = d.recurrent[j] = inner * gates[2 * n + j] * sigmoid_slope(reset);
        d.projected[n + j] = d.recurrent[n + j] =
            grad * (row.hidden_before[j] - candidate) * sigmoid_slope(keep);
        d.projected[2 * n + j] = inner;
        d.recurrent[2 * n + j] = inner * reset;
        d.hidden[j] = grad * keep;
      });
    case Cell::Lstm:
      return for_each_unit([=](int64_t j) {
        const float admit = gates[j], keep = gates[n + j], candidate = gates[2 * n + j],
                    emit = gates[3 * n + j];
        const float grad = take(j), squashed = tanh(row.memory[j]);
        const float memory = d.memory[j] + grad * emit * tanh_slope(squashed);
        d.projected[j] = memory * candidate * sigmoid_slope(admit);
        d.projected[n + j] = memory * row.memory_before[j] * sigmoid_slope(keep);
        d.projected[2 * n + j] = memory * admit * tanh_slope(candidate);
        d.projected[3 * n + j] = grad * squashed * sigmoid_slope(emit);
        d.memory[j] = memory * keep;
      });
  }
}

}  // namespace pd::PD_ISA::math
