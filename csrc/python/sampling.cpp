#include "ops/sampling.h"

#include "python/bindings.h"

namespace pd::python {

PD_BINDINGS(m) {
  m.def("poisson", poisson, "mean"_a);
  m.def("standard_gamma", standard_gamma, "shape"_a);
  m.def("binomial", binomial, "count"_a, "chance"_a);
  m.def("multinomial", multinomial, "weights"_a, "count"_a, "replacement"_a);
  m.def("random_residues", random_residues, "shape"_a, "first"_a, "last"_a, "device"_a);
}

}  // namespace pd::python
