// The test that runs before each compiled call: that the Python objects which the function read are
// as they were. A network has thousands, which in Python would take as long as a small one's
// kernels.
#include "python/bindings.h"

namespace pd::python {
namespace {

// As `Place` in paddle.jit._guards.
enum Place { kEntry, kAttribute, kItems, kDType, kPairs, kByValue = 8 };

constexpr int kCheckSize = 4;

bool has_items(py::handle container, py::handle expected) {
  const Py_ssize_t count = PyTuple_GET_SIZE(expected.ptr());
  if (count == 0) return py::len(container) == 0;
  Py_ssize_t at = 0;
  for (py::handle item : container) {
    if (at == count || item.ptr() != PyTuple_GET_ITEM(expected.ptr(), at++)) return false;
  }
  return at == count;
}

// Compares addresses in the dictionary's own table, and so touches no key or value.
bool has_pairs(py::handle dictionary, py::handle expected) {
  if (2 * PyDict_GET_SIZE(dictionary.ptr()) != PyTuple_GET_SIZE(expected.ptr())) return false;
  PyObject **pair = PySequence_Fast_ITEMS(expected.ptr()), *key, *value;
  for (Py_ssize_t at = 0; PyDict_Next(dictionary.ptr(), &at, &key, &value); pair += 2) {
    if (key != pair[0] || value != pair[1]) return false;
  }
  return true;
}

bool is_unchanged(long place, py::handle owner, py::handle name, py::handle expected,
                  py::handle missing) {
  if (place == kItems) return has_items(owner, expected);
  if (place == kPairs) return has_pairs(owner, expected);
  if (place == kDType) {
    return python_side.dtypes[static_cast<int>(unwrap(owner).dtype())] == expected.ptr();
  }
  py::object attribute;
  const py::handle found = place % kByValue == kAttribute
                               ? py::handle(attribute = py::getattr(owner, name, missing))
                               : PyDict_GetItem(owner.ptr(), name.ptr());
  if (!found) return expected.is(missing);
  if (found.is(expected)) return true;
  return place >= kByValue && py::type::handle_of(found).is(py::type::handle_of(expected)) &&
         py::reinterpret_borrow<py::object>(found).equal(expected);
}

// The kernels of the call before have pushed these objects out of the caches. Fetching an owner,
// and later what it points to, lets the misses of several checks overlap.
void fetch_ahead(PyObject** check, size_t left) {
  constexpr size_t kDistance = 16;
  if (left <= 2 * kDistance) return;
  PyObject **far = check + 2 * kDistance * kCheckSize, **near = check + kDistance * kCheckSize;
  __builtin_prefetch(far[1]);
  __builtin_prefetch(far[3]);
  if (PyDict_Check(near[1])) {
    const auto* dictionary = reinterpret_cast<PyDictObject*>(near[1]);
    for (int line : {0, 64, 128}) {
      __builtin_prefetch(reinterpret_cast<const char*>(
                             dictionary->ma_values ? static_cast<const void*>(dictionary->ma_values)
                                                   : dictionary->ma_keys) +
                         line);
    }
  }
}

}  // namespace

PD_BINDINGS(m) {
  m.def(
      "are_unchanged",
      [](const py::tuple& checks, py::handle missing) {
        PyObject** at = PySequence_Fast_ITEMS(checks.ptr());
        for (size_t left = checks.size() / kCheckSize; left > 0; --left, at += kCheckSize) {
          fetch_ahead(at, left);
          if (!is_unchanged(PyLong_AsLong(at[0]), at[1], at[2], at[3], missing)) return false;
        }
        return true;
      },
      "checks"_a, "missing"_a, "Each check is four items: a place, its owner, a name and a value.");
}

}  // namespace pd::python
