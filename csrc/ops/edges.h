// Products along a list of edges: the entries of a sparse matrix, or the links of a graph. Features
// are [nodes, heads, width] and weights are [edges, heads]; no edge gets a copy of the features.
#pragma once

#include "ops/kernels.h"

namespace pd {

// Edge e leads from node sources[e] to node targets[e]. Edges may repeat, and come in any order.
struct Edges {
  Tensor sources, targets;
};

// result[t] is the sum of weights[e] * x[sources[e]] over the edges into t. Absent weights are 1.
Tensor edge_sum(const Tensor& x, const Tensor& weights, const Edges& edges, int64_t target_count);

// The adjoint: result[e] sums x[sources[e]] * y[targets[e]] over the width.
Tensor edge_dot(const Tensor& x, const Tensor& y, const Edges& edges);

// For each element of each target, the first edge whose message is the Max or Min, or -1 if there
// is no edge. A message is x[sources[e]], under Add or Multiply with weights[e] if those are given.
// NaN counts as the extreme.
Tensor edge_winners(Reduction reduction, const Tensor& x, const Tensor& weights, Combine combine,
                    const Edges& edges, int64_t target_count);

namespace kernels {

// All operands are dense: float32, float64 or int64, and the nodes int64. Kernels check each node.
// The sums arrive as zeros, and the winners as -1.
inline Kernel<In /*x*/, In /*weights*/, In /*sources*/, In /*targets*/, Out> edge_sum{"edge_sum"};
inline Kernel<In /*x*/, In /*y*/, In /*sources*/, In /*targets*/, Out> edge_dot{"edge_dot"};
inline Kernel<Reduction, In /*x*/, In /*weights*/, Combine, In /*sources*/, In /*targets*/, Out>
    edge_winners{"edge_winners"};

}  // namespace kernels
}  // namespace pd
