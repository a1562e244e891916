#pragma once

#include <span>

#include "core/tensor.h"

namespace pd::cpu {

// Scratch memory from the caching allocator. It starts uninitialised.
template <class T>
class Buffer {
 public:
  explicit Buffer(int64_t size)
      : storage_(std::make_unique<Storage>(Dims{size, sizeof(T)}.product(), Device{})),
        data_(reinterpret_cast<T*>(storage_->data())),
        size_(size) {}
  Buffer(int64_t size, T value) : Buffer(size) { std::fill_n(data_, size, value); }

  T* data() const { return data_; }
  int64_t size() const { return size_; }
  T& operator[](int64_t i) const { return data_[i]; }
  operator std::span<const T>() const { return {data_, static_cast<size_t>(size_)}; }

 private:
  std::unique_ptr<Storage> storage_;
  T* data_;
  int64_t size_;
};

// The offset of every element of a strided block, in row-major order.
Buffer<int64_t> offsets_of(const Dims& shape, const Dims& strides, int64_t start = 0);
// The same for the axes of `x` from `first` up to `last`.
Buffer<int64_t> offsets_of(const Tensor& x, int first, int last);

}  // namespace pd::cpu
