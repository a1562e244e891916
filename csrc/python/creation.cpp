#include "ops/creation.h"

#include "core/random.h"
#include "ops/copy.h"
#include "python/bindings.h"

namespace pd::python {

PD_BINDINGS(m) {
  const py::arg_v on_cpu = "device"_a = Device{};
  m.def(
      "empty",
      [](const Dims& shape, DType dtype, Device device) {
        return Tensor::empty(shape, dtype, device);
      },
      "shape"_a, "dtype"_a, on_cpu);
  m.def("full", full, "shape"_a, "value"_a, "dtype"_a, on_cpu);
  m.def("arange", arange, "start"_a, "step"_a, "count"_a, "dtype"_a, on_cpu);
  m.def("linspace", linspace, "start"_a, "stop"_a, "count"_a, "dtype"_a, on_cpu);
  m.def("triangle", triangle, "rows"_a, "columns"_a, "diagonal"_a, "is_upper"_a, on_cpu);
  m.def("uniform", uniform, "shape"_a, "dtype"_a, "low"_a, "high"_a, "seed"_a = 0, on_cpu);
  m.def("normal", normal, "shape"_a, "dtype"_a, "mean"_a, "std"_a, "seed"_a = 0, on_cpu);
  m.def("randint", randint, "shape"_a, "dtype"_a, "low"_a, "high"_a, on_cpu);
  m.def("randperm", randperm, "n"_a, "dtype"_a, on_cpu);
  m.def(
      "seed",
      [](const py::int_& value) {
        default_generator().reseed(PyLong_AsUnsignedLongLongMask(value.ptr()));
      },
      "value"_a);
  m.def("initial_seed", [] { return default_generator().seed(); });
  m.def("get_rng_state", [] { return default_generator().state(); });
  m.def(
      "set_rng_state", [](const std::string& state) { default_generator().set_state(state); },
      "state"_a);

  m.def("from_array", from_array, "array"_a, "copy"_a = true);
  m.def(
      "to_array", [](const Tensor& x, bool copy) { return Array{to_array(x, copy)}; }, "x"_a,
      "copy"_a = true);
  m.def("to_recycled_array", [](const Tensor& x) { return Array{to_recycled_array(x)}; }, "x"_a);
  m.def("mark_lasting", [](const Tensor& x) { x.storage()->is_lasting = true; }, "x"_a);
  m.def("item", to_number, "x"_a);
  m.def(
      "data_ptr",
      [](const Tensor& x) {
        x.impl()->has_aliases = true;
        x.storage()->lend_for_good();
        return x.device().is_meta() ? 0 : reinterpret_cast<uintptr_t>(x.bytes());
      },
      "x"_a);
  m.def("is_contiguous", [](const Tensor& x) { return x.is_contiguous(); }, "x"_a);
  m.def(
      "shares_storage", [](const Tensor& x, const Tensor& y) { return x.storage() == y.storage(); },
      "x"_a, "y"_a);

  m.def("cast", cast, "x"_a, "dtype"_a);
  m.def("clone", clone, "x"_a);
  m.def("contiguous", contiguous, "x"_a);
  m.def("detach", detach, "x"_a);
  m.def("to_device", to_device, "x"_a, "device"_a);
  m.def("assign", assign, "target"_a, "value"_a);
  m.def("set_value", set_value, "target"_a, "value"_a);
  m.def("rebind", rebind, "target"_a, "value"_a);
  m.def("overwrite", overwrite, "target"_a, "value"_a, "may_reshape"_a = true);
  m.def("set_data", set_data, "target"_a, "source"_a);
}

}  // namespace pd::python
