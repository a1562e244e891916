// The softmax of attention, on the part of one query's row that lies in one block of keys.
#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// The weight of a score is exp(score - peak) / sum. Under a mask of -1e9, one log-sum would round.
struct RunningSoftmax {
  float peak, sum;
};

struct ScoreRow {
  float* products;    // Of the query with each key.
  const float* bias;  // Optional.
  float scale;
  int64_t count;
};

// Takes the row into account, and overwrites it with exp(score - peak). Returns the factor by which
// earlier blocks have to shrink, now that the peak may be higher.
template <Isa>
float extend_softmax(const ScoreRow& row, RunningSoftmax& softmax);

// The row's weights, once `softmax` has seen all blocks.
template <Isa>
void recompute_weights(const ScoreRow& row, RunningSoftmax softmax, float* weights);

// Turns the gradient of the weights that dropout kept into that of the products. `mean` is the dot
// product of the query's result with its gradient.
template <Isa>
void products_grad(const float* weights, const float* kept, float mean, float scale, int64_t count,
                   float* grad);

template <Isa>
void scale_row(float* row, int64_t count, float factor);
template <Isa>
float dot_rows(const float* a, const float* b, int64_t count);

}  // namespace pd::simd
