#include <unistd.h>

#include "autograd/engine.h"
#include "backend/cpu/simd/isa.h"
#include "backend/cpu/thread_pool.h"
#include "core/allocator.h"
#include "core/kernel.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/tensor_type.h"

namespace pd::python {
namespace {

void* release_interpreter() { return PyGILState_Check() ? PyEval_SaveThread() : nullptr; }

void acquire_interpreter(void* state) {
  // At exit Python ends a daemon thread here, by unwinding frames that still hold Python objects.
  // Waiting for the process to end is the only safe thing left to do.
  struct Park {
    bool is_unwinding = true;
    ~Park() {
      while (is_unwinding) pause();
    }
  } park;
  PyEval_RestoreThread(static_cast<PyThreadState*>(state));
  park.is_unwinding = false;
}

void connect(py::object tensor_class, py::object size_class, const py::dict& dtypes,
             py::object as_dtype) {
  const auto keep_class = [](py::object& type) {
    return reinterpret_cast<PyTypeObject*>(type.release().ptr());
  };
  python_side.tensor_class = keep_class(tensor_class);
  python_side.size_class = keep_class(size_class);
  python_side.as_dtype = as_dtype.release().ptr();
  for (int i = 0; i < kDTypeCount; ++i)
    python_side.dtypes[i] = py::object(dtypes[kDTypes[i].name]).release().ptr();
}

void translate(std::exception_ptr pointer) {
  try {
    std::rethrow_exception(pointer);
  } catch (const std::exception& error) {
    raise_in_python(error);
  }
}

std::map<std::string, size_t> memory_stats(Device device) {
  const MemoryStats stats = device.is_gpu() ? gpu::memory_stats(device) : host_allocator().stats();
  return {{"allocated", stats.allocated},
          {"peak_allocated", stats.peak_allocated},
          {"reserved", stats.reserved},
          {"peak_reserved", stats.peak_reserved}};
}

void initialise(py::module_& m) {
  m.doc() = "The native core. Private: its functions change without notice.";
  host_lock = {release_interpreter, acquire_interpreter};
  check_interrupt = [] {
    if (PyErr_CheckSignals() < 0) throw py::error_already_set();
  };
  py::register_local_exception_translator(translate);

  const py::module_ numpy = py::module_::import("numpy");
  python_side.array_class = py::object(numpy.attr("ndarray")).release().ptr();
  python_side.numpy_scalar_class = py::object(numpy.attr("generic")).release().ptr();
  python_side.tensor_class = python_side.tensor_base = make_tensor_type();
  python_side.size_class = &PyList_Type;
  m.attr("TensorBase") = py::handle(reinterpret_cast<PyObject*>(python_side.tensor_base));

  m.def("connect", connect, "tensor_class"_a, "size_class"_a, "dtypes"_a, "as_dtype"_a);
  m.def("default_dtype", default_dtype);
  m.def("set_default_dtype", set_default_dtype, "dtype"_a);
  m.def("get_num_threads", cpu::thread_count);
  m.def("set_num_threads", cpu::set_thread_count, "count"_a);
  m.def("instruction_set", simd::active_isa_name);
  m.def("memory_stats", memory_stats, "device"_a = Device{});
  m.def(
      "empty_cache",
      [](Device device) {
        device.is_gpu() ? gpu::empty_cache(device) : void(host_allocator().empty_cache());
      },
      "device"_a = Device{});
  m.def(
      "trim_host_cache", [](size_t spare) { return host_allocator().empty_cache(spare); },
      "spare"_a);
  for (Binder bind : binders()) bind(m);
}

}  // namespace

std::vector<Binder>& binders() {
  static std::vector<Binder> all;
  return all;
}

}  // namespace pd::python

PYBIND11_MODULE(_C, m) { pd::python::initialise(m); }
