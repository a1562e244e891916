#include "core/dims.h"

#include <numeric>

#include "core/error.h"

namespace pd {

void Dims::grow(int size) {
  auto* larger = new int64_t[2 * static_cast<size_t>(size)];
  std::copy(begin(), end(), larger);
  if (data_ != inline_) delete[] data_;
  data_ = larger;
  capacity_ = 2 * size;
}

void Dims::assign(const int64_t* first, const int64_t* last) {
  reserve(static_cast<int>(last - first));
  for (size_ = 0; first != last;) data_[size_++] = *first++;
}

void Dims::insert(int position, int64_t value) {
  push_back(value);
  std::rotate(begin() + position, end() - 1, end());
}

void Dims::erase(int position) {
  std::copy(begin() + position + 1, end(), begin() + position);
  --size_;
}

Dims Dims::with(int position, int64_t value) const {
  Dims changed = *this;
  changed[position] = value;
  return changed;
}

int64_t Dims::product() const {
  // Zeros are set aside, so that the strides of an empty tensor cannot overflow either.
  int64_t total = 1;
  bool has_zero = false;
  for (int64_t size : *this) {
    has_zero |= size == 0;
    PD_CHECK_AS(ResourceExhausted, size == 0 || !__builtin_mul_overflow(total, size, &total),
                "cannot allocate memory for shape ", *this, ": it has over 2^63 elements.");
  }
  return has_zero ? 0 : total;
}

Dims join(const Dims& front, const Dims& back) {
  Dims joined = front;
  for (int64_t value : back) joined.push_back(value);
  return joined;
}

std::string describe(const Dims& dims) {
  std::string text = "[";
  for (int i = 0; i < dims.size(); ++i) text += (i ? ", " : "") + std::to_string(dims[i]);
  return text + "]";
}

Dims all_axes(int count) {
  Dims axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Dims inverse_permutation(const Dims& axes) {
  Dims inverse(axes.size());
  for (int i = 0; i < axes.size(); ++i) inverse[axes[i]] = i;
  return inverse;
}

Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int i = shape.size() - 1; i >= 0; --i) {
    strides[i] = stride;
    stride *= std::max<int64_t>(shape[i], 1);
  }
  return strides;
}

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims shape = a.size() < b.size() ? b : a;
  const int skipped = shape.size() - shorter.size();
  for (int i = 0; i < shorter.size(); ++i) {
    int64_t& size = shape[skipped + i];
    PD_CHECK(size == shorter[i] || size == 1 || shorter[i] == 1, "shapes ", a, " and ", b,
             " do not broadcast: ", size, " meets ", shorter[i], ".");
    if (size == 1) size = shorter[i];
  }
  return shape;
}

int wrap_axis(int64_t axis, int ndim) {
  const int count = std::max(ndim, 1);
  PD_CHECK(-count <= axis && axis < count, "axis ", axis, " is out of range for ", ndim,
           " axes; it must be in [", -count, ", ", count, ").");
  return static_cast<int>(axis < 0 ? axis + count : axis);
}

Dims wrap_axes(const Dims& axes, int ndim) {
  if (axes.empty()) return all_axes(ndim);
  Dims wrapped;
  for (int64_t axis : axes) {
    const int from_front = wrap_axis(axis, ndim);
    PD_CHECK(!wrapped.contains(from_front), "axis ", axis, " is repeated in ", axes, ".");
    wrapped.push_back(from_front);
  }
  return ndim == 0 ? Dims{} : wrapped;
}

int64_t wrap_index(int64_t index, int64_t size, int axis, ErrorKind refusal) {
  if (index < -size || index >= size) {
    fail(refusal, {"index ", index, " is out of range for axis ", axis, " of size ", size, "."});
  }
  return index < 0 ? index + size : index;
}

}  // namespace pd
