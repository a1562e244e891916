#include "ops/order.h"

#include "ops/scan.h"
#include "python/bindings.h"

namespace pd::python {

PD_BINDINGS(m) {
  m.def("argsort", argsort, "x"_a, "axis"_a, "descending"_a = false, "count"_a = py::none());
  m.def("searchsorted", searchsorted, "sorted"_a, "values"_a, "right"_a);
  for (const auto& entry : {std::pair{"cumsum", Scan::Sum},
                            {"cumprod", Scan::Product},
                            {"logcumsumexp", Scan::LogSumExp},
                            {"running_argmax", Scan::ArgMax},
                            {"running_argmin", Scan::ArgMin}}) {
    m.def(
        entry.first, [=](const Tensor& x, int64_t axis) { return scan(entry.second, x, axis); },
        "x"_a, "axis"_a);
  }
}

}  // namespace pd::python
