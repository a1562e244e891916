#include "fused/point_sampling.h"
#include "fused/regions.h"
#include "ops/boxes.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

using Rule = RegionGrid::Rule;

template <Rule kRule>
Tensor pool_pixels(const Tensor& x, const Tensor& boxes, const Tensor& counts, int64_t rows,
                   int64_t columns, double scale) {
  return pool_regions(x, boxes, counts, {kRule, rows, columns, scale, 0});
}

Tensor roi_align(const Tensor& x, const Tensor& boxes, const Tensor& counts, int64_t rows,
                 int64_t columns, double scale, int64_t samples, bool aligned) {
  const Rule rule = aligned ? Rule::Aligned : Rule::Unaligned;
  return pool_regions(x, boxes, counts, {rule, rows, columns, scale, samples});
}

}  // namespace

PD_BINDINGS(m) {
  m.def("roi_align", &roi_align, "x"_a, "boxes"_a, "counts"_a, "rows"_a, "columns"_a, "scale"_a,
        "samples"_a, "aligned"_a);
  m.def("roi_pool", &pool_pixels<Rule::Maximum>, "x"_a, "boxes"_a, "counts"_a, "rows"_a,
        "columns"_a, "scale"_a);
  m.def("psroi_pool", &pool_pixels<Rule::PositionSensitive>, "x"_a, "boxes"_a, "counts"_a, "rows"_a,
        "columns"_a, "scale"_a);
  m.def("sample_points", &sample_points, "images"_a, "ys"_a, "xs"_a);
  m.def(
      "suppress",
      [](const Tensor& boxes, const MaybeTensor& groups, double threshold, double eta,
         bool inclusive) { return suppress(boxes, groups, {threshold, eta, inclusive}); },
      "boxes"_a, "groups"_a, "threshold"_a, "eta"_a = 1.0, "inclusive"_a = false);
  m.def("overlap_decay", &overlap_decay, "boxes"_a, "groups"_a, "sigma"_a, "inclusive"_a);
  m.def("best_overlap", &best_overlap, "boxes"_a, "others"_a);
}

}  // namespace pd::python
