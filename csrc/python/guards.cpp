// The test that runs before each compiled call: that the Python objects which the function read are
// as they were. A network has thousands, which in Python would take as long as a small one's
// kernels.
#include "python/bindings.h"

namespace pd::python {
namespace {

// As `Place` in paddle.jit._guards.
enum Place { kEntry, kAttribute, kItems, kDType, kByValue = 4 };

bool has_items(py::handle container, py::handle expected) {
  const Py_ssize_t count = PyTuple_GET_SIZE(expected.ptr());
  if (count == 0) return py::len(container) == 0;
  Py_ssize_t at = 0;
  for (py::handle item : container) {
    if (at == count || item.ptr() != PyTuple_GET_ITEM(expected.ptr(), at++)) return false;
  }
  return at == count;
}

bool is_unchanged(long place, py::handle owner, py::handle name, py::handle expected,
                  py::handle missing) {
  if (place == kItems) return has_items(owner, expected);
  if (place == kDType) {
    return python_side.dtypes[static_cast<int>(unwrap(owner).dtype())] == expected.ptr();
  }
  py::object found =
      place % kByValue == kAttribute
          ? py::getattr(owner, name, missing)
          : py::reinterpret_borrow<py::object>(PyDict_GetItem(owner.ptr(), name.ptr()));
  if (!found) return expected.is(missing);
  return found.is(expected) ||
         (place >= kByValue && py::type::handle_of(found).is(py::type::handle_of(expected)) &&
          found.equal(expected));
}

}  // namespace

PD_BINDINGS(m) {
  m.def(
      "are_unchanged",
      [](const py::tuple& checks, py::handle missing) {
        PyObject** at = PySequence_Fast_ITEMS(checks.ptr());
        for (size_t left = checks.size() / 4; left > 0; --left, at += 4) {
          if (!is_unchanged(PyLong_AsLong(at[0]), at[1], at[2], at[3], missing)) return false;
        }
        return true;
      },
      "checks"_a, "missing"_a, "Each check is four items: a place, its owner, a name and a value.");
}

}  // namespace pd::python
