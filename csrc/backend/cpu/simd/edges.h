#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// Some edges with checked ends. Nodes hold `heads * width` elements, and edges `heads`.
struct EdgeBlock {
  static constexpr int64_t kCapacity = 512;

  int64_t heads, width;
  int64_t count;
  struct {
    int64_t number, source, target;
  } edges[kCapacity];
};

// Adds each weighted source to its target. `weights` may be null.
template <Isa, class T>
void add_along(const EdgeBlock& block, const T* x, const T* weights, T* sums);

template <Isa, class T>
void dot_along(const EdgeBlock& block, const T* x, const T* y, T* dots);

// Notes each message that beats the `best` so far, and its edge. `weights` may be null.
template <Isa, class T>
void compete_along(const EdgeBlock& block, const T* x, const T* weights, bool multiplies,
                   bool largest, T* best, int64_t* winners);

}  // namespace pd::simd
