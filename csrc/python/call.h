// The state of the public call that is running on this thread.
#pragma once

#include "core/events.h"
#include "python/objects.h"

namespace pd::python {

// Names errors and a span of the profiler for as long as it lives, unless an outer call already
// does.
class CallName {
 public:
  explicit CallName(const char* name);
  CallName(const CallName&) = delete;
  ~CallName();

 private:
  bool is_outermost_;
  Span span_;
};

// Sets the Python exception that goes with a native one.
void raise_in_python(const std::exception& error);

// Runs `body`, which returns a Python object, from a C slot.
template <class Body>
PyObject* translated(Body body) {
  try {
    return body().release().ptr();
  } catch (const std::exception& error) {
    raise_in_python(error);
    return nullptr;
  }
}

// The same, as a public call.
template <class Body>
PyObject* guarded(const char* name, Body body) {
  const CallName call(name);
  return translated(body);
}

bool is_recording_graph();
// Whether a recorder or autocast is on. A slot must then go through its public operator.
bool is_intercepted();
py::object call_operator(const char* module, const char* name, const py::tuple& arguments);

}  // namespace pd::python
