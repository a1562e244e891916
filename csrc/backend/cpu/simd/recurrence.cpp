#include "backend/cpu/simd/recurrence.h"

#include "fused/cell_math.h"

namespace pd::simd {
namespace {

auto all_units(int64_t width) {
  return [width](auto body) {
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) body(j);
  };
}

}  // namespace

template <Isa>
[[gnu::flatten]] void cell_step(Cell cell, const float* projected, const CellRow& row) {
  PD_ISA::math::cell_step(cell, projected, row, all_units(row.width));
}

template <Isa>
[[gnu::flatten]] void cell_step_grad(Cell cell, const CellRow& row, const CellRowGrads& grads) {
  PD_ISA::math::cell_step_grad(cell, row, grads, all_units(row.width));
}

PD_BUILD(cell_step);
PD_BUILD(cell_step_grad);

}  // namespace pd::simd
