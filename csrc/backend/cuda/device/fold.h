// The one reduction kernel. It folds a [kept, folded] table of terms along its second axis, in an
// order that depends only on the sizes and the device.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

struct Folding {
  int64_t kept, folded;
  int lanes;            // How many of a block's threads share one result. A power of two.
  bool is_folded_fast;  // Whether neighbours in memory belong to the same result.
  // A grid of several rows leaves one state for each in `parts`, and a second launch merges those.
  bool merges_parts;
  void* parts;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

namespace pd::cuda {

// A rule is made for one result, from arguments whose first member is the `Folding`. It has a
// State, start(), add(state, position), merge(state, state) and finish(state).
template <class Rule>
void fold(const typename Rule::Arguments& a) {
  using State = typename Rule::State;
  __shared__ State states[kBlock];
  const Folding& plan = a.folding;
  const int thread = threadIdx.x, across = kBlock / plan.lanes;
  const int lane = plan.is_folded_fast ? thread % plan.lanes : thread / across;
  const int64_t result =
      int64_t{blockIdx.x} * across + (plan.is_folded_fast ? thread / plan.lanes : thread % across);
  const bool is_wanted = result < plan.kept;
  const Rule rule(a, is_wanted ? result : 0);
  State* const parts = static_cast<State*>(plan.parts) + result;

  State state = Rule::start();
  const int64_t first = int64_t{blockIdx.y} * plan.lanes + lane, step = gridDim.y * plan.lanes;
  if (is_wanted && plan.merges_parts) {
#pragma unroll 1
    for (int64_t i = first; i < plan.folded; i += step) {
      state = Rule::merge(state, parts[i * plan.kept]);
    }
  } else if (is_wanted) {
#pragma unroll 4
    for (int64_t i = first; i < plan.folded; i += step) rule.add(state, i);
  }

  for (int half = plan.lanes / 2; half > 0; half /= 2) {
    if (lane >= half && lane < 2 * half) states[thread] = state;
    __syncthreads();
    if (lane < half) {
      state = Rule::merge(state, states[thread + half * (plan.is_folded_fast ? 1 : across)]);
    }
  }
  if (!is_wanted || lane != 0) return;
  if (gridDim.y == 1) return rule.finish(state);
  parts[blockIdx.y * plan.kept] = state;
}

}  // namespace pd::cuda

#endif
