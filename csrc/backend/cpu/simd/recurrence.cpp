#include "backend/cpu/simd/recurrence.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

template <class Body>
[[gnu::flatten]] PD_INLINE void for_each_unit(int64_t width, Body body) {
#pragma omp simd
  for (int64_t j = 0; j < width; ++j) body(j);
}

PD_INLINE float sigmoid_slope(float y) { return y * (1 - y); }
PD_INLINE float tanh_slope(float y) { return 1 - y * y; }

}  // namespace

template <Isa>
void cell_step(Cell cell, const float* projected, const CellRow& given) {
  const CellRow row = given;
  const int64_t n = row.width;
  float* const gates = row.gates;
  const auto total = [=](int64_t j) { return projected[j] + gates[j]; };
  const auto open = [=](int64_t first, int64_t count) {
    for_each_unit(count * n,
                  [=](int64_t j) { gates[first * n + j] = math::sigmoid(total(first * n + j)); });
  };
  switch (cell) {
    case Cell::Tanh:
      return for_each_unit(n, [=](int64_t j) { row.hidden[j] = math::tanh(total(j)); });
    case Cell::Relu:
      return for_each_unit(n, [=](int64_t j) { row.hidden[j] = total(j) > 0 ? total(j) : 0; });
    case Cell::Gru:
      open(0, 2);
      return for_each_unit(n, [=](int64_t j) {
        const float candidate = math::tanh(projected[2 * n + j] + gates[j] * gates[2 * n + j]);
        row.memory[j] = candidate;
        row.hidden[j] = candidate + gates[n + j] * (row.hidden_before[j] - candidate);
      });
    case Cell::Lstm:
      open(0, 2);
      open(3, 1);
      for_each_unit(n, [=](int64_t j) {
        gates[2 * n + j] = math::tanh(total(2 * n + j));
        row.memory[j] = gates[n + j] * row.memory_before[j] + gates[j] * gates[2 * n + j];
      });
      return for_each_unit(
          n, [=](int64_t j) { row.hidden[j] = gates[3 * n + j] * math::tanh(row.memory[j]); });
  }
}

template <Isa>
void cell_step_grad(Cell cell, const CellRow& given, const CellRowGrads& given_grads) {
  const CellRow row = given;
  const CellRowGrads d = given_grads;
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
          n, [=](int64_t j) { d.projected[j] = take(j) * tanh_slope(row.hidden[j]); });
    case Cell::Relu:
      return for_each_unit(n, [=](int64_t j) {
        const float grad = take(j);
        d.projected[j] = row.hidden[j] > 0 ? grad : 0;
      });
    case Cell::Gru:
      return for_each_unit(n, [=](int64_t j) {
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
      return for_each_unit(n, [=](int64_t j) {
        const float admit = gates[j], keep = gates[n + j], candidate = gates[2 * n + j],
                    emit = gates[3 * n + j];
        const float grad = take(j), squashed = math::tanh(row.memory[j]);
        const float memory = d.memory[j] + grad * emit * tanh_slope(squashed);
        d.projected[j] = memory * candidate * sigmoid_slope(admit);
        d.projected[n + j] = memory * row.memory_before[j] * sigmoid_slope(keep);
        d.projected[2 * n + j] = memory * admit * tanh_slope(candidate);
        d.projected[3 * n + j] = grad * squashed * sigmoid_slope(emit);
        d.memory[j] = memory * keep;
      });
  }
}

PD_BUILD(cell_step);
PD_BUILD(cell_step_grad);

}  // namespace pd::simd
