// What every file of bindings includes: the casters, and PD_BINDINGS to add to the module.
#pragma once

#include <pybind11/stl.h>

#include "python/objects.h"

namespace pd::python {

using namespace py::literals;

// A tensor argument that may be None, which arrives as an absent tensor.
struct MaybeTensor : Tensor {};
// Axes, where None stands for all of them.
struct Axes : Dims {};

// An array as a result, under its name in the stubs.
struct Array {
  py::object array;
};

using Binder = void (*)(py::module_&);
std::vector<Binder>& binders();

}  // namespace pd::python

// Numbered, so that several files can be compiled as one.
#define PD_BINDINGS(module) PD_EXPANDED_BINDINGS(module, __COUNTER__)
#define PD_EXPANDED_BINDINGS(module, number) PD_NUMBERED_BINDINGS(module, number)
#define PD_NUMBERED_BINDINGS(module, number)               \
  static void bind_##number(::pybind11::module_&);         \
  [[maybe_unused]] static const auto binder_##number =     \
      ::pd::python::binders().emplace_back(bind_##number); \
  static void bind_##number(::pybind11::module_& module)

// These raise instead of declining, so that users see a reason and not a list of overloads.
#define PD_CASTER(Type, takes, gives, from_python, to_python)        \
  template <>                                                        \
  struct pybind11::detail::type_caster<Type> {                       \
    PYBIND11_TYPE_CASTER(Type, io_name(takes, gives));               \
    bool load(handle object, bool) {                                 \
      using namespace pd::python;                                    \
      value = from_python;                                           \
      return true;                                                   \
    }                                                                \
    static handle cast(const Type& x, return_value_policy, handle) { \
      using namespace pd::python;                                    \
      return pybind11::object(to_python).release();                  \
    }                                                                \
  }

// clang-format off
PD_CASTER(pd::Tensor, "paddle.Tensor", "paddle.Tensor", to_tensor(object), wrap(x));
PD_CASTER(pd::python::MaybeTensor, "paddle.Tensor | None", "paddle.Tensor | None",
          MaybeTensor{object.is_none() ? pd::Tensor() : to_tensor(object)}, wrap(x));
PD_CASTER(pd::Operand, "paddle._typing.Operand", "paddle.Tensor", to_operand(object), wrap(x));
PD_CASTER(pd::Dims, "paddle._typing.ShapeLike", "list[int]", to_dims(object), to_list(x));
PD_CASTER(pd::python::Axes, "paddle._typing.Axes | None", "list[int]", Axes{to_dims(object)}, to_list(x));
PD_CASTER(pd::DType, "paddle._typing.DTypeLike", "paddle.dtype", to_dtype(object),
          reinterpret_borrow<pybind11::object>(python_side.dtypes[static_cast<int>(x)]));
PD_CASTER(pd::Device, "str", "str", pd::parse_device(std::string(str(object))), str(pd::describe(x)));
PD_CASTER(pd::python::Array, "paddle._typing.Array", "paddle._typing.Array",
          Array{reinterpret_borrow<pybind11::object>(object)}, x.array);
PD_CASTER(int64_t, "paddle._typing.IntLike", "int", to_integer(object), checked(PyLong_FromLongLong(x)));
PD_CASTER(double, "paddle._typing.FloatLike", "float", to_double(object), float_(x));
// clang-format on
