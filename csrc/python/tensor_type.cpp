#include "python/tensor_type.h"

#include "autograd/gradient.h"
#include "ops/copy.h"
#include "ops/elementwise.h"
#include "ops/matmul.h"
#include "python/call.h"
#include "python/hooks.h"
#include "python/indexing.h"

namespace pd::python {
namespace {

constexpr const char* kOperators = "paddle.tensor";
constexpr const char* kIndexing = "paddle.tensor._indexing";

py::object not_implemented() { return py::reinterpret_borrow<py::object>(Py_NotImplemented); }

// Slots that report failure as -1.
template <class Body>
int guarded_status(const char* name, Body body) {
  return py::reinterpret_steal<py::object>(guarded(name,
                                                   [&] {
                                                     body();
                                                     return py::none();
                                                   }))
             ? 0
             : -1;
}

const char* public_name(Functor functor) {
  switch (functor) {
    case Functor::negative:
      return "neg";
    case Functor::shift_left:
      return "bitwise_left_shift";
    case Functor::shift_right:
      return "bitwise_right_shift";
    default:
      return kFunctors[static_cast<int>(functor)].name;
  }
}

template <class Compute>
PyObject* binary(const char* name, py::handle left, py::handle right, Compute compute) {
  return guarded(name, [&] {
    const Tensor operands[] = {try_operand(left), try_operand(right)};
    if (!operands[0] || !operands[1]) return not_implemented();
    if (is_intercepted()) return call_operator(kOperators, name, py::make_tuple(left, right));
    return wrap(compute(operands));
  });
}

PyObject* map_pair(Functor functor, PyObject* left, PyObject* right) {
  return binary(public_name(functor), left, right,
                [functor](TensorSpan pair) { return map(functor, pair); });
}

template <Functor kFunctor>
PyObject* binary_slot(PyObject* left, PyObject* right) {
  return map_pair(kFunctor, left, right);
}

template <Functor kFunctor>
PyObject* unary_slot(PyObject* self) {
  const char* name = public_name(kFunctor);
  return guarded(name, [&] {
    if (is_intercepted()) return call_operator(kOperators, name, py::make_tuple(py::handle(self)));
    return wrap(map(kFunctor, {&unwrap(self), 1}));
  });
}

PyObject* positive(PyObject* self) { return Py_NewRef(self); }

PyObject* power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? map_pair(Functor::pow, base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* matrix_product(PyObject* left, PyObject* right) {
  return binary("matmul", left, right, [](TensorSpan pair) { return matmul(pair[0], pair[1]); });
}

PyObject* compare(PyObject* left, PyObject* right, int relation) {
  // In the order of Py_LT to Py_GE.
  constexpr Functor kRelations[] = {Functor::less_than,    Functor::less_equal,
                                    Functor::equal,        Functor::not_equal,
                                    Functor::greater_than, Functor::greater_equal};
  return map_pair(kRelations[relation], left, right);
}

PyObject* subscript(PyObject* self, PyObject* index) {
  return guarded("getitem", [&] {
    if (!is_intercepted()) return wrap(getitem(unwrap(self), py::handle(index)));
    return call_operator(kIndexing, "getitem", py::make_tuple(py::handle(self), py::handle(index)));
  });
}

int assign_subscript(PyObject* self, PyObject* index, PyObject* value) {
  return guarded_status("setitem", [&] {
    PD_CHECK_AS(InvalidType, value, "the elements of a tensor cannot be deleted.");
    if (!is_intercepted()) return setitem(unwrap(self), py::handle(index), py::handle(value));
    call_operator(kIndexing, "setitem",
                  py::make_tuple(py::handle(self), py::handle(index), py::handle(value)));
  });
}

Py_ssize_t length(PyObject* self) {
  if (unwrap(self).ndim() > 0) return unwrap(self).size(0);
  PyErr_SetString(PyExc_TypeError, "(InvalidType) len: a 0-d tensor has no length.");
  return -1;
}

int truth(PyObject* self) {
  bool value;
  return guarded_status("bool", [&] { value = item<bool>(unwrap(self)); }) < 0 ? -1 : value;
}

PyObject* as_int(PyObject* self) {
  return guarded("int", [&] { return checked(PyNumber_Long(to_number(unwrap(self)).ptr())); });
}

PyObject* as_float(PyObject* self) {
  return guarded("float", [&] { return checked(PyNumber_Float(to_number(unwrap(self)).ptr())); });
}

PyObject* as_index(PyObject* self) {
  return guarded("index", [&] {
    // A TypeError, since that is how Python and NumPy find out that something is no index.
    PD_CHECK_AS(InvalidType, unwrap(self).numel() == 1,
                "expected one element, but the tensor has shape ", unwrap(self).shape(), ".");
    return py::int_(to_integer(self));
  });
}

Py_hash_t hash(PyObject* self) { return PyBaseObject_Type.tp_hash(self); }

PyObject* create(PyTypeObject* type, PyObject*, PyObject*) {
  return guarded("Tensor", [&] {
    Tensor empty = Tensor::empty({0}, default_dtype());
    py::object self = checked(type->tp_alloc(type, 0));
    new (&reinterpret_cast<TensorObject*>(self.ptr())->tensor) Tensor(std::move(empty));
    return self;
  });
}

// TensorBase(source) shares the elements of `source`, and none of its history.
int initialise(PyObject* self, PyObject* args, PyObject*) {
  PyObject* source = nullptr;
  if (!PyArg_UnpackTuple(args, "Tensor", 0, 1, &source)) return -1;
  return guarded_status("Tensor", [&] {
    if (source) *unwrap(self).impl() = *detach(to_tensor(source)).impl();
  });
}

void destroy(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  reinterpret_cast<TensorObject*>(self)->tensor.~Tensor();
  type->tp_free(self);
  Py_DECREF(type);
}

// Upstream's gradients do not stop gradient. The node leads nowhere, and unlike a leaf's it lets
// users scale the gradient in place.
py::object visible_grad(const Tensor& x) {
  const Tensor stored = get_grad(x);
  if (!stored) return py::none();
  Tensor grad = detach(stored);
  record("grad", {}, {grad}, {}, nullptr);
  return wrap(std::move(grad));
}

using Getter = py::object (*)(const Tensor&);
using Setter = void (*)(const Tensor&, py::handle);

struct Property {
  const char* name;
  const char* doc;
  Getter get;
  Setter set = nullptr;
};

#define PD_GET(...) [](const Tensor& x) -> py::object { return __VA_ARGS__; }

const Property kProperties[] = {
    {"shape", "The size of each axis.", PD_GET(to_list(x.shape(), python_side.size_class))},
    {"ndim", "The number of axes.", PD_GET(py::int_(x.ndim()))},
    {"dtype", "The type of the elements.",
     PD_GET(py::reinterpret_borrow<py::object>(python_side.dtypes[static_cast<int>(x.dtype())]))},
    {"strides", "The distance in elements between neighbours along each axis.",
     PD_GET(to_list(x.strides()))},
    {"is_leaf", "Whether no recorded operator made this tensor.", PD_GET(py::bool_(is_leaf(x)))},
    {"inplace_version", "How often the storage has been written to.",
     PD_GET(py::int_(x.storage()->version))},
    {"stop_gradient", "Whether operators on this tensor go unrecorded.",
     PD_GET(py::bool_(!requires_grad(x))),
     [](const Tensor& x, py::handle stop) {
       set_stop_gradient(x, py::bool_(py::reinterpret_borrow<py::object>(stop)));
     }},
    {"grad", "The gradient that `backward` has accumulated, or None.", visible_grad,
     [](const Tensor& x, py::handle grad) {
       set_grad(x, grad.is_none() ? Tensor() : to_tensor(grad));
     }},
    {"_offset", nullptr, PD_GET(py::int_(x.offset()))},
    {"_numel", nullptr, PD_GET(py::int_(x.numel()))},
    {"_device", nullptr, PD_GET(py::str(describe(x.device())))},
};

PyObject* get_property(PyObject* self, void* closure) {
  const auto& property = *static_cast<const Property*>(closure);
  return translated([&] { return property.get(unwrap(self)); });
}

int set_property(PyObject* self, PyObject* value, void* closure) {
  const auto& property = *static_cast<const Property*>(closure);
  return guarded_status(property.name,
                        [&] { property.set(unwrap(self), value ? value : Py_None); });
}

template <class Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

}  // namespace

PyTypeObject* make_tensor_type() {
  static PyGetSetDef properties[std::size(kProperties) + 1];
  std::ranges::transform(kProperties, properties, [](const Property& property) {
    return PyGetSetDef{property.name, get_property, property.set ? set_property : nullptr,
                       property.doc, const_cast<Property*>(&property)};
  });
  PyType_Slot slots[] = {
      slot(Py_tp_new, create),
      slot(Py_tp_init, initialise),
      slot(Py_tp_dealloc, destroy),
      slot(Py_tp_traverse, traverse_hooks),
      slot(Py_tp_clear, clear_hooks),
      slot(Py_tp_getset, properties),
      slot(Py_tp_hash, hash),
      slot(Py_tp_richcompare, compare),
      slot(Py_mp_length, length),
      slot(Py_mp_subscript, subscript),
      slot(Py_mp_ass_subscript, assign_subscript),
      slot(Py_nb_bool, truth),
      slot(Py_nb_int, as_int),
      slot(Py_nb_float, as_float),
      slot(Py_nb_index, as_index),
      slot(Py_nb_positive, positive),
      slot(Py_nb_negative, unary_slot<Functor::negative>),
      slot(Py_nb_absolute, unary_slot<Functor::abs>),
      slot(Py_nb_invert, unary_slot<Functor::bitwise_not>),
      slot(Py_nb_add, binary_slot<Functor::add>),
      slot(Py_nb_subtract, binary_slot<Functor::subtract>),
      slot(Py_nb_multiply, binary_slot<Functor::multiply>),
      slot(Py_nb_true_divide, binary_slot<Functor::divide>),
      slot(Py_nb_floor_divide, binary_slot<Functor::floor_divide>),
      slot(Py_nb_remainder, binary_slot<Functor::remainder>),
      slot(Py_nb_and, binary_slot<Functor::bitwise_and>),
      slot(Py_nb_or, binary_slot<Functor::bitwise_or>),
      slot(Py_nb_xor, binary_slot<Functor::bitwise_xor>),
      slot(Py_nb_lshift, binary_slot<Functor::shift_left>),
      slot(Py_nb_rshift, binary_slot<Functor::shift_right>),
      slot(Py_nb_power, power),
      slot(Py_nb_matrix_multiply, matrix_product),
      {},
  };
  PyType_Spec spec{"paddle._C.TensorBase", sizeof(TensorObject), 0, Py_TPFLAGS_BASETYPE, slots};
  return reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
}

}  // namespace pd::python
