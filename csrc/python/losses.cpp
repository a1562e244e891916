#include "ops/alignment.h"
#include "ops/bounds.h"
#include "python/bindings.h"

namespace pd::python {

PD_BINDINGS(m) {
  m.def(
      "check_within",
      [](const Tensor& x, double low, double high, const std::string& name, bool is_index) {
        check_within(
            x, {low, high, name, is_index ? ErrorKind::OutOfRange : ErrorKind::InvalidArgument});
      },
      "x"_a, "low"_a, "high"_a, "name"_a, "is_index"_a = false);
  m.def("ctc_loss", ctc_loss, "logs"_a, "labels"_a, "input_lengths"_a, "label_lengths"_a,
        "blank"_a);
  m.def("rnnt_loss", rnnt_loss, "logs"_a, "labels"_a, "input_lengths"_a, "label_lengths"_a,
        "blank"_a, "label_boost"_a);
}

}  // namespace pd::python
