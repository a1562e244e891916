#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/device.h"
#include "core/dims.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/storage.h"

namespace pd {

class Node;
struct TensorImpl;

// Where a tensor's gradient goes: to one output of a node on the tape.
struct Edge {
  std::shared_ptr<Node> node;
  int output = 0;
};

// Which elements of a storage a tensor shows. Strides and offset count elements.
struct Geometry {
  Dims shape;
  Dims strides;
  int64_t offset = 0;
};

struct Elements {
  std::shared_ptr<Storage> storage;
  Geometry geometry;
  int64_t numel = 0;
  DType dtype = DType::Float32;
  // Stands for a Python number, which takes the dtype of the tensor that it meets.
  bool is_literal = false;
};

struct History {
  Edge edge;
  bool stop_gradient = true;
  // A view's root. A write through either changes the history of both; the view notices that
  // the root has moved on when their counts differ.
  std::shared_ptr<TensorImpl> base;
  int64_t rewrites = 0;
};

struct TensorImpl {
  Elements elements;
  History history;
  // Whether users may hold another tensor on this storage.
  bool has_aliases = false;
};

// Channels-last keeps the logical order [N, C, ...], with C adjacent in memory.
enum class Layout { RowMajor, ChannelsLast };

// A shared handle. Constness is shallow, as with a pointer: kernels write through const handles.
class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(std::shared_ptr<TensorImpl> impl) : impl_(std::move(impl)) {}
  Tensor(std::shared_ptr<Storage> storage, const Geometry& geometry, DType dtype);

  static Tensor empty(const Dims& shape, DType dtype, Device device = {},
                      Layout layout = Layout::RowMajor);

  // False for an absent operand or gradient.
  explicit operator bool() const { return impl_ != nullptr; }

  const Geometry& geometry() const { return impl_->elements.geometry; }
  const Dims& shape() const { return geometry().shape; }
  const Dims& strides() const { return geometry().strides; }
  int64_t offset() const { return geometry().offset; }
  int64_t size(int axis) const { return shape()[axis < 0 ? axis + ndim() : axis]; }
  int64_t stride(int axis) const { return strides()[axis < 0 ? axis + ndim() : axis]; }
  int ndim() const { return shape().size(); }
  int64_t numel() const { return impl_->elements.numel; }
  DType dtype() const { return impl_->elements.dtype; }
  Device device() const { return storage()->device(); }
  bool is_literal() const { return impl_->elements.is_literal; }
  const std::shared_ptr<Storage>& storage() const { return impl_->elements.storage; }

  std::byte* bytes() const { return storage()->data() + offset() * size_of(dtype()); }
  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(bytes());
  }
  template <class T>
  T* data_or_null() const {
    return impl_ ? data<T>() : nullptr;
  }

  // Whether the elements fill their memory without gaps, in that order.
  bool is_dense(Layout layout) const;
  bool is_contiguous() const { return is_dense(Layout::RowMajor); }
  // The layout that results computed from this tensor should have.
  Layout layout() const;
  // Whether nothing else can see the elements, so that they may be reused.
  bool is_exclusive() const;

  // The same storage, with no history.
  Tensor alias() const;
  Tensor alias(const Geometry& geometry) const { return {storage(), geometry, dtype()}; }

  const std::shared_ptr<TensorImpl>& impl() const { return impl_; }
  History& history() const { return impl_->history; }

 private:
  std::shared_ptr<TensorImpl> impl_;
};

using Tensors = std::vector<Tensor>;
using TensorSpan = std::span<const Tensor>;

Dims dense_strides(const Dims& shape, Layout layout);
Geometry permuted(const Geometry& geometry, const Dims& axes);
// The strides that show `x` at the larger `shape`. Raises if it does not broadcast.
Dims broadcast_strides(const Tensor& x, const Dims& shape);

// The lowest storage offset that a geometry reaches, and one past the highest.
struct Extent {
  int64_t begin, end;
};
Extent extent_of(const Geometry& geometry);
bool may_overlap(const Tensor& a, const Tensor& b);

// The one device that the operands are on. Host tensors follow the others to a GPU.
Device common_device(TensorSpan operands);
inline Device common_device(std::initializer_list<Tensor> operands) {
  return common_device(TensorSpan(operands.begin(), operands.size()));
}

}  // namespace pd
