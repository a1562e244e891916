// The callable that `@op` makes. It decides natively whether a call needs anything but its body.
#include "python/call.h"

#include <structmember.h>

#include "python/autocast.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

thread_local PyObject* recorder = nullptr;

struct Operator {
  PyObject base;
  vectorcallfunc vectorcall;
  PyObject *dict, *body, *name, *adapter;
  PyObject* adapted_keywords;  // A set: the keywords that the adapter must rewrite.
  Py_ssize_t out_position, variadic_position;
};

PyTypeObject* operator_type;

// Whether a list argument was given item by item, as in `x.reshape(3, 2)`.
bool is_spread(std::span<PyObject* const> args, Py_ssize_t position) {
  if (position < 0 || position >= std::ssize(args)) return false;
  const auto items = args.subspan(position);
  if (items.size() == 1) return PyLong_Check(items[0]);
  return std::ranges::all_of(items, [](PyObject* item) { return PyIndex_Check(item); });
}

bool needs_adapter(const Operator& self, std::span<PyObject* const> args, PyObject* keywords) {
  for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); ++i) {
    if (PySet_Contains(self.adapted_keywords, PyTuple_GET_ITEM(keywords, i)) == 1) return true;
  }
  return (self.out_position >= 0 && self.out_position < std::ssize(args)) ||
         is_spread(args, self.variadic_position);
}

std::pair<py::tuple, py::dict> unpacked(std::span<PyObject* const> args, PyObject* keywords) {
  py::tuple positional(args.size());
  for (size_t i = 0; i < args.size(); ++i) positional[i] = py::handle(args[i]);
  py::dict named;
  for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); ++i) {
    named[PyTuple_GET_ITEM(keywords, i)] = py::handle(args.data()[args.size() + i]);
  }
  return {positional, named};
}

// Replaces the pending exception by one that names the call.
PyObject* blame(const Operator& self, std::span<PyObject* const> args, PyObject* keywords) {
  py::error_already_set pending;
  try {
    if (pending.trace()) PyException_SetTraceback(pending.value().ptr(), pending.trace().ptr());
    const auto [positional, named] = unpacked(args, keywords);
    const py::object error =
        py::module_::import("paddle._blame")
            .attr("blamed")(pending.value(), py::handle(self.name), positional, named);
    PyErr_Restore(Py_NewRef(Py_TYPE(error.ptr())), error.inc_ref().ptr(),
                  PyException_GetTraceback(error.ptr()));
  } catch (const std::exception&) {
    pending.restore();
  }
  return nullptr;
}

py::object call_indirectly(PyObject* callable, bool adapts, std::span<PyObject* const> args,
                           PyObject* keywords) {
  const auto [positional, named] = unpacked(args, keywords);
  const py::handle self(callable);
  if (adapts) return self.attr("adapter")(self, *positional, **named);
  // The recorder is off while it works, so that it can run the operator to learn the result's
  // shape.
  struct Suspended {
    PyObject* held = std::exchange(recorder, nullptr);
    ~Suspended() { Py_XSETREF(recorder, held); }
  } const suspended;
  return py::handle(suspended.held)(self, positional, named);
}

// An operator is cast for as a whole: the operators that its body calls are left alone.
py::object call_with_casts(PyObject* callable, const char* name, std::span<PyObject* const> args,
                           PyObject* keywords) {
  const SuspendedAutocast suspended;
  std::vector<py::object> values(args.size() + (keywords ? PyTuple_GET_SIZE(keywords) : 0));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = py::reinterpret_borrow<py::object>(args.data()[i]);
  suspended.policy->apply(name, values);
  std::vector<PyObject*> stack;
  for (const py::object& value : values) stack.push_back(value.ptr());
  return checked(PyObject_Vectorcall(callable, stack.data(), args.size(), keywords));
}

PyObject* call(PyObject* callable, PyObject* const* stack, size_t flags, PyObject* keywords) {
  const Operator& self = *reinterpret_cast<Operator*>(callable);
  const std::span args(stack, PyVectorcall_NARGS(flags));
  const char* name = PyUnicode_AsUTF8(self.name);
  const bool adapts = needs_adapter(self, args, keywords);
  if (adapts || recorder) {
    return guarded(name, [&] { return call_indirectly(callable, adapts, args, keywords); });
  }
  if (active_autocast()) {
    return guarded(name, [&] { return call_with_casts(callable, name, args, keywords); });
  }
  const bool is_outermost = !current_call;
  const CallName named(name);
  PyObject* result = PyObject_Vectorcall(self.body, stack, flags, keywords);
  return result || !is_outermost ? result : blame(self, args, keywords);
}

PyObject* bind_to(PyObject* self, PyObject* instance, PyObject*) {
  return instance && instance != Py_None ? PyMethod_New(self, instance) : Py_NewRef(self);
}

PyObject* represent(PyObject* self) {
  return PyUnicode_FromFormat("<operator %U>", reinterpret_cast<Operator*>(self)->name);
}

// Pickled and copied by name, as a function is.
PyObject* reduce(PyObject* self, PyObject*) { return PyObject_GetAttrString(self, "__qualname__"); }

void destroy(PyObject* object) {
  const Operator& self = *reinterpret_cast<Operator*>(object);
  for (PyObject* member : {self.dict, self.body, self.name, self.adapter, self.adapted_keywords}) {
    Py_XDECREF(member);
  }
  PyTypeObject* type = Py_TYPE(object);
  type->tp_free(object);
  Py_DECREF(type);
}

PyTypeObject* make_operator_type() {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Operator, vectorcall), READONLY},
      {"__dictoffset__", T_PYSSIZET, offsetof(Operator, dict), READONLY},
      {"adapter", T_OBJECT, offsetof(Operator, adapter), READONLY},
      {}};
  static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict},
                                     {}};
  static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS}, {}};
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                         {Py_tp_descr_get, reinterpret_cast<void*>(bind_to)},
                         {Py_tp_repr, reinterpret_cast<void*>(represent)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                         {Py_tp_members, members},
                         {Py_tp_getset, properties},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{"paddle._C.Operator", sizeof(Operator), 0,
                   Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                       Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots};
  return reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
}

py::object make_operator(py::object body, py::object adapter, py::frozenset adapted_keywords,
                         int out_position, int variadic_position) {
  py::object object = checked(operator_type->tp_alloc(operator_type, 0));
  Operator& self = *reinterpret_cast<Operator*>(object.ptr());
  self.vectorcall = call;
  self.name = py::str(body.attr("__name__")).release().ptr();
  self.body = body.release().ptr();
  self.adapter = adapter.release().ptr();
  self.adapted_keywords = adapted_keywords.release().ptr();
  self.out_position = out_position;
  self.variadic_position = variadic_position;
  return object;
}

std::pair<PyObject*, const char*> python_kind(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::InvalidArgument:
      return {PyExc_ValueError, "InvalidArgument"};
    case ErrorKind::InvalidType:
      return {PyExc_TypeError, "InvalidType"};
    case ErrorKind::OutOfRange:
      return {PyExc_IndexError, "OutOfRange"};
    case ErrorKind::NotFound:
      return {PyExc_RuntimeError, "NotFound"};
    case ErrorKind::PreconditionNotMet:
      return {PyExc_RuntimeError, "PreconditionNotMet"};
    case ErrorKind::ResourceExhausted:
      return {PyExc_MemoryError, "ResourceExhausted"};
  }
  __builtin_unreachable();
}

void raise_tagged(ErrorKind kind, const char* message) {
  const auto [type, tag] = python_kind(kind);
  PyErr_Format(type, "(%s) %s%s%s", tag, current_call ? current_call : "", current_call ? ": " : "",
               message);
}

}  // namespace

CallName::CallName(const char* name) : is_outermost_(!current_call) {
  if (!is_outermost_) return;
  current_call = name;
  if (is_profiling.load(std::memory_order_relaxed)) span_.begin(name, "Operator");
}

CallName::~CallName() {
  if (is_outermost_) current_call = nullptr;
}

void raise_in_python(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) {
    raise_tagged(ours->kind, ours->what());
  } else if (const auto* python = dynamic_cast<const py::error_already_set*>(&error)) {
    const_cast<py::error_already_set*>(python)->restore();
  } else if (const auto* builtin = dynamic_cast<const py::builtin_exception*>(&error)) {
    builtin->set_error();
  } else if (dynamic_cast<const std::bad_alloc*>(&error) ||
             dynamic_cast<const std::length_error*>(&error)) {
    raise_tagged(ErrorKind::ResourceExhausted, "out of memory.");
  } else {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

bool is_recording_graph() { return recorder; }
bool is_intercepted() { return recorder || active_autocast(); }

py::object call_operator(const char* module, const char* name, const py::tuple& arguments) {
  return py::module_::import(module).attr(name)(*arguments);
}

PD_BINDINGS(m) {
  operator_type = make_operator_type();
  m.def("make_operator", make_operator, "body"_a, "adapter"_a, "adapted_keywords"_a,
        "out_position"_a, "variadic_position"_a);
  m.def(
      "is_spread",
      [](const py::tuple& args, int position) {
        return is_spread({PySequence_Fast_ITEMS(args.ptr()), args.size()}, position);
      },
      "args"_a, "position"_a);
  m.def("current_call",
        [] { return current_call ? std::optional<std::string>(current_call) : std::nullopt; });
  m.def(
      "set_recorder",
      [](py::object next) {
        Py_XSETREF(recorder, next.is_none() ? nullptr : next.release().ptr());
      },
      "recorder"_a,
      "Hand this thread's operator calls to recorder(operator, args, kwargs), or stop.");
}

}  // namespace pd::python
