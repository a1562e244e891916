#include "ops/edges.h"

#include "python/bindings.h"

namespace pd::python {

PD_BINDINGS(m) {
  m.def(
      "edge_sum",
      [](const Tensor& x, const MaybeTensor& weights, const Tensor& sources, const Tensor& targets,
         int64_t count) { return edge_sum(x, weights, {sources, targets}, count); },
      "x"_a, "weights"_a, "sources"_a, "targets"_a, "target_count"_a);
  m.def(
      "edge_dot",
      [](const Tensor& x, const Tensor& y, const Tensor& sources, const Tensor& targets) {
        return edge_dot(x, y, {sources, targets});
      },
      "x"_a, "y"_a, "sources"_a, "targets"_a);
  m.def(
      "edge_winners",
      [](const Tensor& x, const MaybeTensor& weights, const Tensor& sources, const Tensor& targets,
         int64_t count, bool largest, bool multiplies) {
        return edge_winners(largest ? Reduction::Max : Reduction::Min, x, weights,
                            multiplies ? Combine::Multiply : Combine::Add, {sources, targets},
                            count);
      },
      "x"_a, "weights"_a, "sources"_a, "targets"_a, "target_count"_a, "largest"_a, "multiplies"_a);
}

}  // namespace pd::python
