#include "ops/elementwise.h"
#include "ops/matmul.h"
#include "ops/reduce.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

void bind_functor(py::module_& m, Functor functor) {
  const auto apply = [functor](const auto&... operands) {
    const Tensor tensors[] = {operands...};
    return map(functor, tensors);
  };
  using In = const Operand&;
  const FunctorInfo& info = kFunctors[static_cast<int>(functor)];
  if (info.arity == 1) m.def(info.name, [=](In x) { return apply(x); }, "x"_a);
  if (info.arity == 2) m.def(info.name, [=](In x, In y) { return apply(x, y); }, "x"_a, "y"_a);
  if (info.arity == 3)
    m.def(info.name, [=](In x, In y, In z) { return apply(x, y, z); }, "x"_a, "y"_a, "z"_a);
}

template <class Function>
void bind_reduction(py::module_& m, const char* name, Function function) {
  m.def(
      name,
      [=](const Tensor& x, const Axes& axes, bool keepdim) { return function(x, axes, keepdim); },
      "x"_a, "axes"_a = py::none(), "keepdim"_a = false);
}

}  // namespace

PD_BINDINGS(m) {
  for (int i = 0; i < kFunctorCount; ++i) bind_functor(m, static_cast<Functor>(i));
  m.def("complex", make_complex, "real"_a, "imag"_a);
  m.def(
      "result_type",
      [](const std::vector<Operand>& operands) {
        return result_type(Tensors(operands.begin(), operands.end()));
      },
      "operands"_a);

  for (const auto& [name, reduction] : {std::pair{"sum", Reduction::Sum},
                                        {"mean", Reduction::Mean},
                                        {"prod", Reduction::Prod},
                                        {"max", Reduction::Max},
                                        {"min", Reduction::Min}}) {
    bind_reduction(m, name, std::bind_front(reduce, reduction));
  }
  bind_reduction(m, "all", all);
  bind_reduction(m, "any", any);
  for (const auto& entry : {std::pair{"argmax", Reduction::Max}, {"argmin", Reduction::Min}}) {
    m.def(
        entry.first,
        [=](const Tensor& x, int64_t axis, bool keepdim) {
          return arg_reduce(entry.second, x, axis, keepdim);
        },
        "x"_a, "axis"_a, "keepdim"_a = false);
  }

  m.def("matmul", matmul, "x"_a, "y"_a);
  m.def(
      "linear",
      [](const Tensor& x, const Tensor& weight, const MaybeTensor& bias) {
        return linear(x, weight, bias);
      },
      "x"_a, "weight"_a, "bias"_a = py::none());
}

}  // namespace pd::python
