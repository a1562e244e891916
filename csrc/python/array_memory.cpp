#include "python/array_memory.h"

#include <cstring>

#include "core/allocator.h"

namespace pd::python {
namespace {

namespace py = pybind11;

// Each block starts with its size, which NumPy does not tell `reallocate`.
struct alignas(CachingAllocator::kAlignment) Header {
  size_t bytes;
};

Header* header_of(void* data) { return static_cast<Header*>(data) - 1; }

void* allocate(void*, size_t bytes) noexcept {
  try {
    return new (host_allocator().allocate(sizeof(Header) + bytes)) Header{bytes} + 1;
  } catch (const std::exception&) {
    return nullptr;
  }
}

void* allocate_zeros(void*, size_t count, size_t size) noexcept {
  void* data = allocate(nullptr, count * size);
  return data ? std::memset(data, 0, count * size) : nullptr;
}

void release(void*, void* data, size_t) noexcept {
  if (data) host_allocator().free(header_of(data));
}

void* reallocate(void*, void* data, size_t bytes) noexcept {
  void* moved = allocate(nullptr, bytes);
  if (!moved || !data) return moved;
  std::memcpy(moved, data, std::min(bytes, header_of(data)->bytes));
  release(nullptr, data, 0);
  return moved;
}

// Version 1 of PyDataMem_Handler.
struct Handler {
  char name[127] = "paddle";
  uint8_t version = 1;
  void* context = nullptr;
  decltype(&allocate) malloc = allocate;
  decltype(&allocate_zeros) calloc = allocate_zeros;
  decltype(&reallocate) realloc = reallocate;
  decltype(&release) free = release;
};

// Sets the handler for this thread's new arrays, and returns the one before.
py::object exchange_handler(py::handle handler) {
  constexpr int kSetHandler = 304;  // The place of PyDataMem_SetHandler in NumPy's C interface.
  static PyObject* (*set)(PyObject*) = nullptr;
  if (!set) {
    const py::capsule table =
        py::detail::import_numpy_core_submodule("multiarray").attr("_ARRAY_API");
    set = reinterpret_cast<decltype(set)>(table.get_pointer<void*>()[kSetHandler]);
  }
  PyObject* previous = set(handler.ptr());
  if (!previous) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(previous);
}

}  // namespace

py::array recycled_array(const py::dtype& dtype, const std::vector<py::ssize_t>& shape) {
  static constexpr Handler kHandler;
  const py::object previous = exchange_handler(py::capsule(&kHandler, "mem_handler"));
  try {
    py::array array(dtype, shape);
    exchange_handler(previous);
    return array;
  } catch (...) {
    exchange_handler(previous);
    throw;
  }
}

}  // namespace pd::python
