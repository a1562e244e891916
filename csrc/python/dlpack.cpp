// DLPack, the C interface through which array libraries lend each other memory.
#include "ops/copy.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

// The structures below follow the standard's memory layout.
struct ElementType {
  uint8_t code, bits;
  uint16_t lanes;
  bool operator==(const ElementType&) const = default;
};

struct Description {
  void* data;
  int32_t device_type, device_id, ndim;
  ElementType type;
  int64_t *shape, *strides;
  uint64_t byte_offset;
};

struct Unversioned {
  static constexpr const char *kName = "dltensor", *kUsedName = "used_dltensor";
  Description tensor;
  void* owner;
  void (*release)(Unversioned*);
};

struct Versioned {
  static constexpr const char *kName = "dltensor_versioned", *kUsedName = "used_dltensor_versioned";
  uint32_t major = 1, minor = 1;
  void* owner;
  void (*release)(Versioned*);
  uint64_t flags = 0;
  Description tensor;
};

constexpr int32_t kCpu = 1, kCuda = 2, kPinnedHost = 3;
constexpr uint64_t kReadOnly = 1;

ElementType element_type(DType dtype) {
  constexpr uint8_t kCodeOfKind[] = {6, 0, 2, 5};
  const uint8_t code = dtype == DType::UInt8        ? 1
                       : dtype == DType::BFloat16   ? 4
                       : dtype == DType::Float8E4M3 ? 10
                       : dtype == DType::Float8E5M2 ? 12
                                                    : kCodeOfKind[static_cast<int>(kind_of(dtype))];
  return {code, static_cast<uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_of(ElementType type) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if (element_type(static_cast<DType>(i)) == type) return static_cast<DType>(i);
  }
  PD_FAIL(InvalidType, "there is no tensor dtype for DLPack's type ", type.code, " of ", type.bits,
          " bits.");
}

template <class Managed>
py::object lend(const Tensor& x) {
  PD_CHECK(!x.device().is_meta(), "a tensor without storage has no elements to share.");
  struct Loan {
    Managed managed;
    std::shared_ptr<void> memory;
    std::vector<int64_t> shape, strides;
  };
  std::byte* data = x.bytes();
  auto* loan = new Loan{{},
                        lend(detach(x).storage()),
                        {x.shape().begin(), x.shape().end()},
                        {x.strides().begin(), x.strides().end()}};
  loan->managed.tensor = {data,
                          x.device().is_gpu() ? kCuda : kCpu,
                          x.device().index,
                          x.ndim(),
                          element_type(x.dtype()),
                          loan->shape.data(),
                          loan->strides.data(),
                          0};
  loan->managed.owner = loan;
  loan->managed.release = [](Managed* managed) { delete static_cast<Loan*>(managed->owner); };
  // A consumer renames the capsule, and releases the memory itself.
  return checked(PyCapsule_New(&loan->managed, Managed::kName, [](PyObject* capsule) {
    if (!PyCapsule_IsValid(capsule, Managed::kName)) return;
    const py::error_scope pending_error;
    auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
    managed->release(managed);
  }));
}

template <class Managed>
Managed* unused_contents(py::handle capsule) {
  PD_CHECK(!PyCapsule_IsValid(capsule.ptr(), Managed::kUsedName),
           "a DLPack capsule can be consumed only once.");
  if (!PyCapsule_IsValid(capsule.ptr(), Managed::kName)) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::kName));
}

template <class Managed>
Tensor consume(py::handle capsule, Managed* managed) {
  const Description& lent = managed->tensor;
  PD_CHECK(lent.device_type == kCpu || lent.device_type == kCuda || lent.device_type == kPinnedHost,
           "this build has no back end for DLPack's device type ", lent.device_type, ".");
  const Device device =
      lent.device_type == kCuda ? parse_device("gpu:" + describe(lent.device_id)) : Device{};
  const DType dtype = dtype_of(lent.type);
  Geometry geometry;
  for (int i = 0; i < lent.ndim; ++i) {
    geometry.shape.push_back(lent.shape[i]);
    if (lent.strides) geometry.strides.push_back(lent.strides[i]);
  }
  if (!lent.strides) geometry.strides = dense_strides(geometry.shape, Layout::RowMajor);
  std::byte* first = static_cast<std::byte*>(lent.data) + lent.byte_offset;
  PD_CHECK(reinterpret_cast<uintptr_t>(first) % size_of(real_dtype(dtype)) == 0,
           "a tensor cannot share misaligned memory; copy it first.");
  const Extent extent = extent_of(geometry);
  geometry.offset = -extent.begin;

  // The lender's release function may need the interpreter, which `share` sees to.
  const py::capsule owner(managed, [](void* held) {
    auto* managed = static_cast<Managed*>(held);
    if (managed->release) managed->release(managed);
  });
  PyCapsule_SetName(capsule.ptr(), Managed::kUsedName);
  const int64_t size = size_of(dtype);
  return {std::make_shared<Storage>(first + extent.begin * size, (extent.end - extent.begin) * size,
                                    device, share(owner)),
          geometry, dtype};
}

std::pair<Tensor, bool> from_dlpack(py::handle capsule) {
  if (auto* managed = unused_contents<Versioned>(capsule)) {
    PD_CHECK(managed->major == 1, "DLPack ", managed->major, " is not supported.");
    return {consume(capsule, managed), managed->flags & kReadOnly};
  }
  auto* managed = unused_contents<Unversioned>(capsule);
  PD_CHECK_AS(InvalidType, managed,
              "expected a DLPack capsule or an object with __dlpack__, but got ",
              type_name(capsule), ".");
  return {consume(capsule, managed), false};
}

}  // namespace

PD_BINDINGS(m) {
  m.def(
      "to_dlpack",
      [](const Tensor& x, bool versioned) {
        return versioned ? lend<Versioned>(x) : lend<Unversioned>(x);
      },
      "x"_a, "versioned"_a);
  m.def("from_dlpack", from_dlpack, "capsule"_a, "The tensor, and whether it is read-only.");
}

}  // namespace pd::python
