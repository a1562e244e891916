#include "core/tensor.h"

namespace pd {
namespace {

constexpr int kMaxRank = 64;

// The axis that is `rank`-th fastest in memory.
int axis_by_speed(int rank, int ndim, Layout layout) {
  if (layout == Layout::RowMajor || ndim < 3) return ndim - 1 - rank;
  return rank == 0 ? 1 : rank == ndim - 1 ? 0 : ndim - rank;
}

int64_t checked_numel(const Dims& shape) {
  PD_CHECK(shape.size() <= kMaxRank, "a tensor has at most ", kMaxRank, " axes, not ", shape.size(),
           ".");
  for (int64_t size : shape) PD_CHECK(size >= 0, "the shape ", shape, " has a negative size.");
  return shape.product();
}

}  // namespace

Tensor::Tensor(std::shared_ptr<Storage> storage, const Geometry& geometry, DType dtype)
    : impl_(std::make_shared<TensorImpl>()) {
  Elements& elements = impl_->elements;
  elements.numel = checked_numel(geometry.shape);
  elements.storage = std::move(storage);
  elements.geometry = geometry;
  elements.dtype = dtype;
}

Tensor Tensor::empty(const Dims& shape, DType dtype, Device device, Layout layout) {
  Tensor made(nullptr, {shape, dense_strides(shape, layout)}, dtype);
  PD_CHECK_AS(ResourceExhausted, made.numel() < int64_t{1} << 58,
              "cannot allocate memory for shape ", shape, ".");
  made.impl_->elements.storage = std::make_shared<Storage>(made.numel() * size_of(dtype), device);
  return made;
}

Tensor Tensor::alias() const {
  Tensor same(std::make_shared<TensorImpl>());
  same.impl_->elements = impl_->elements;
  return same;
}

bool Tensor::is_dense(Layout layout) const {
  if (numel() == 0) return true;
  int64_t expected = 1;
  for (int rank = 0; rank < ndim(); ++rank) {
    const int axis = axis_by_speed(rank, ndim(), layout);
    if (shape()[axis] != 1 && strides()[axis] != expected) return false;
    expected *= shape()[axis];
  }
  return true;
}

Layout Tensor::layout() const {
  // At rank 3 a transposed sequence would look channels-last, and users expect row-major there.
  if (ndim() < 4 || ndim() > 5 || stride(1) != 1 || is_contiguous()) return Layout::RowMajor;
  int64_t least = 1;
  for (int rank = 0; rank < ndim(); ++rank) {
    const int axis = axis_by_speed(rank, ndim(), Layout::ChannelsLast);
    if (size(axis) == 1) continue;
    if (stride(axis) < least) return Layout::RowMajor;
    least = stride(axis) * size(axis);
  }
  return Layout::ChannelsLast;
}

bool Tensor::is_exclusive() const {
  return impl_.use_count() == 1 && storage().use_count() == 1 && !storage()->is_borrowed() &&
         storage()->bytes() == numel() * size_of(dtype()) && is_dense(layout());
}

Dims dense_strides(const Dims& shape, Layout layout) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int rank = 0; rank < shape.size(); ++rank) {
    const int axis = axis_by_speed(rank, shape.size(), layout);
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

Geometry permuted(const Geometry& geometry, const Dims& axes) {
  Geometry result{.offset = geometry.offset};
  for (int64_t axis : axes) {
    result.shape.push_back(geometry.shape[axis]);
    result.strides.push_back(geometry.strides[axis]);
  }
  return result;
}

Dims broadcast_strides(const Tensor& x, const Dims& shape) {
  const int added = shape.size() - x.ndim();
  Dims strides(shape.size());
  for (int i = 0; i < x.ndim(); ++i) {
    PD_CHECK(added >= 0 && (x.size(i) == shape[added + i] || x.size(i) == 1), "shape ", x.shape(),
             " does not broadcast to ", shape, ".");
    if (x.size(i) == shape[added + i]) strides[added + i] = x.stride(i);
  }
  return strides;
}

Extent extent_of(const Geometry& geometry) {
  if (geometry.shape.contains(0)) return {geometry.offset, geometry.offset};
  Extent extent{geometry.offset, geometry.offset + 1};
  for (int i = 0; i < geometry.shape.size(); ++i) {
    int64_t reach;
    int64_t& side = geometry.strides[i] < 0 ? extent.begin : extent.end;
    PD_CHECK(!__builtin_mul_overflow(geometry.shape[i] - 1, geometry.strides[i], &reach) &&
                 !__builtin_add_overflow(side, reach, &side),
             "shape ", geometry.shape, " with strides ", geometry.strides, " reaches past 2^63.");
  }
  return extent;
}

bool may_overlap(const Tensor& a, const Tensor& b) {
  // By address, since two storages can borrow the same array.
  const bool is_one_storage = a.storage() == b.storage();
  if (!is_one_storage && (a.storage()->is_withheld() || b.storage()->is_withheld())) return false;
  const auto addresses = [&](const Tensor& x) {
    const auto start = is_one_storage ? 0 : reinterpret_cast<int64_t>(x.storage()->data());
    const Extent extent = extent_of(x.geometry());
    return Extent{start + extent.begin * size_of(x.dtype()),
                  start + extent.end * size_of(x.dtype())};
  };
  const Extent first = addresses(a), second = addresses(b);
  return first.begin < second.end && second.begin < first.end;
}

Device common_device(TensorSpan operands) {
  const Tensor* chosen = nullptr;
  for (const Tensor& operand : operands) {
    if (!operand || operand.device().is_cpu()) continue;
    if (operand.device().is_meta()) return operand.device();
    PD_CHECK(!chosen || chosen->device() == operand.device(), "the operands are on both ",
             chosen->device(), " and ", operand.device(), "; move them to one device.");
    chosen = &operand;
  }
  return chosen ? chosen->device() : Device{};
}

}  // namespace pd
