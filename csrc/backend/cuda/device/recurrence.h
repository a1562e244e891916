// One step of a recurrent cell for a whole batch, with a thread for each unit.
#pragma once

#include "backend/cuda/device/common.h"
#include "fused/cell.h"

namespace pd::cuda {

// The rows are those of the first sequence.
struct CellArguments {
  int64_t batch, step, gates_width;
  const int64_t* lengths;
  CellRow row;
  const float* projected;
  float* output;
  CellRowGrads grads;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "fused/cell_math.h"

namespace pd::cuda {

// Calls body(the sequence's row, its first unit, its first gate, this unit, whether it is running).
template <class Body>
void for_each_unit(const CellArguments& a, Body body) {
  const CellRow& top = a.row;
  for_each(a.batch * top.width, [&](int64_t number) {
    const int64_t sequence = number / top.width;
    const int64_t units = sequence * top.width, gates = sequence * a.gates_width;
    const CellRow row{
        top.width,          top.gates + gates, top.hidden_before + units, top.memory_before + units,
        top.hidden + units, top.memory + units};
    body(row, units, gates, number - units, !a.lengths || a.step < a.lengths[sequence]);
  });
}

template <Cell kCell>
void cell_step(const CellArguments& a) {
  for_each_unit(a,
                [&](const CellRow& row, int64_t units, int64_t gates, int64_t j, bool is_running) {
                  if (is_running) {
                    math::cell_step(kCell, a.projected + gates, row, [=](auto unit) { unit(j); });
                  } else {
                    row.hidden[j] = row.hidden_before[j];
                    if (kCell == Cell::Lstm) row.memory[j] = row.memory_before[j];
                  }
                  a.output[units + j] = is_running ? row.hidden[j] : 0;
                });
}

template <Cell kCell>
void cell_step_grad(const CellArguments& a) {
  for_each_unit(a, [&](const CellRow& row, int64_t units, int64_t gates, int64_t j,
                       bool is_running) {
    const CellRowGrads grads{a.grads.output + units, a.grads.hidden + units, a.grads.memory + units,
                             a.grads.projected + gates, a.grads.recurrent + gates};
    if (is_running) return math::cell_step_grad(kCell, row, grads, [=](auto unit) { unit(j); });
    for (; j < a.gates_width; j += row.width) grads.projected[j] = grads.recurrent[j] = 0;
  });
}

}  // namespace pd::cuda

#endif
