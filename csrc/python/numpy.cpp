// NumPy has no bfloat16 or float8: arrays carry their bits, as uint16 and int8.
#include <pybind11/numpy.h>

#include "ops/copy.h"
#include "ops/kernels.h"
#include "python/array_memory.h"
#include "python/objects.h"

namespace pd::python {
namespace {

char numpy_kind(DType dtype) {
  if (dtype == DType::UInt8 || dtype == DType::BFloat16) return 'u';
  if (is_float(dtype) && size_of(dtype) == 1) return 'i';
  return "bifc"[static_cast<int>(kind_of(dtype))];
}

DType dtype_of_array(const py::array& array) {
  const char kind = array.dtype().kind();
  for (int i = 0; i < kDTypeCount; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (numpy_kind(dtype) == kind && size_of(dtype) == array.itemsize()) return dtype;
  }
  PD_FAIL(InvalidType, "there is no tensor dtype for an array of ",
          std::string(py::str(array.dtype())), ".");
}

py::dtype numpy_dtype(DType dtype) {
  static py::handle known[kDTypeCount];
  py::handle& slot = known[static_cast<int>(dtype)];
  if (!slot) slot = py::dtype(numpy_kind(dtype) + std::to_string(size_of(dtype))).release();
  return py::reinterpret_borrow<py::dtype>(slot);
}

bool has_native_elements(const py::array& array, DType dtype) {
  const int64_t size = size_of(dtype);
  return array.dtype().equal(numpy_dtype(dtype)) &&
         reinterpret_cast<uintptr_t>(array.data()) % size_of(real_dtype(dtype)) == 0 &&
         std::all_of(array.strides(), array.strides() + array.ndim(),
                     [size](int64_t stride) { return stride % size == 0; });
}

Tensor borrow(const py::array& array, DType dtype, std::shared_ptr<void> owner) {
  const int64_t size = size_of(dtype);
  Geometry geometry;
  for (int i = 0; i < array.ndim(); ++i) {
    geometry.shape.push_back(array.shape(i));
    geometry.strides.push_back(array.strides(i) / size);
  }
  const Extent extent = extent_of(geometry);
  geometry.offset = -extent.begin;
  auto* start = static_cast<std::byte*>(const_cast<void*>(array.data())) + extent.begin * size;
  return {std::make_shared<Storage>(start, (extent.end - extent.begin) * size, Device{},
                                    std::move(owner)),
          geometry, dtype};
}

}  // namespace

Tensor from_array(py::handle object, bool copy) {
  PD_CHECK_AS(InvalidType, py::isinstance<py::array>(object), "expected a NumPy array, but got ",
              type_name(object), ".");
  auto array = py::reinterpret_borrow<py::array>(object);
  const DType dtype = dtype_of_array(array);
  if (!has_native_elements(array, dtype)) {
    PD_CHECK(copy, "a tensor cannot share a misaligned or byte-swapped array; copy it first.");
    array = array.attr("astype")(numpy_dtype(dtype));
  }
  if (!copy) {
    PD_CHECK(array.writeable(), "a tensor cannot share a read-only array; copy it first.");
    return borrow(array, dtype, share(array));
  }
  const Tensor source = borrow(array, dtype, nullptr);
  Tensor result = Tensor::empty(source.shape(), dtype);
  kernels::copy(source, result);
  return result;
}

py::object to_recycled_array(const Tensor& x) {
  const py::array array =
      recycled_array(numpy_dtype(x.dtype()), {x.shape().begin(), x.shape().end()});
  kernels::copy(to_device(x.alias(), {}), borrow(array, x.dtype(), nullptr));
  return array;
}

py::object to_array(const Tensor& x, bool copy) {
  const Tensor host = to_device(x.alias(), {});
  const std::vector<py::ssize_t> shape(host.shape().begin(), host.shape().end());
  if (copy) {
    const py::array array(numpy_dtype(host.dtype()), shape);
    kernels::copy(host, borrow(array, host.dtype(), nullptr));
    return array;
  }
  x.impl()->has_aliases = true;
  std::vector<py::ssize_t> strides;
  for (int64_t stride : host.strides()) strides.push_back(stride * size_of(host.dtype()));
  using Loan = std::shared_ptr<void>;
  const py::capsule owner(new Loan(lend(host.storage())),
                          [](void* loan) { delete static_cast<Loan*>(loan); });
  return py::array(numpy_dtype(host.dtype()), shape, strides, host.bytes(), owner);
}

}  // namespace pd::python
