#include "fused/resample.h"

#include "python/bindings.h"

namespace pd::python {
namespace {

template <class T>
using Table = std::vector<std::vector<T>>;

std::shared_ptr<Taps> make_taps(int64_t size, const Table<int64_t>& inputs,
                                const Table<double>& weights) {
  PD_CHECK(std::ranges::equal(inputs, weights, {}, std::ranges::size, std::ranges::size),
           "every input needs one weight.");
  Table<Tap> outputs(inputs.size());
  for (size_t output = 0; output < inputs.size(); ++output) {
    for (size_t i = 0; i < inputs[output].size(); ++i) {
      outputs[output].push_back({inputs[output][i], weights[output][i]});
    }
  }
  return std::make_shared<Taps>(size, outputs);
}

}  // namespace

PD_BINDINGS(m) {
  py::class_<Taps, std::shared_ptr<Taps>>(m, "Taps",
                                          "For each output, its inputs and their weights.")
      .def(py::init(&make_taps), "size"_a, "inputs"_a, "weights"_a);
  m.def(
      "resample",
      [](const Tensor& x, int64_t axis, const std::shared_ptr<Taps>& taps) {
        return resample(x, axis, taps);
      },
      "x"_a, "axis"_a, "taps"_a.none(false));
}

}  // namespace pd::python
