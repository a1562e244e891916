#pragma once

#include <functional>
#include <memory>
#include <numeric>

#include "paddle/extension/types.h"

namespace paddle {

namespace detail {
struct Wire;
}

// A handle to a dense, row-major tensor of the framework. Copies share the elements.
class Tensor {
 public:
  Tensor() = default;
  // The older style: the elements come with the first call of `mutable_data`.
  explicit Tensor(Place place, std::vector<int64_t> shape = {})
      : shape_(std::move(shape)), place_(place) {}

  const std::vector<int64_t>& shape() const { return shape_; }
  const std::vector<int64_t>& dims() const { return shape_; }
  int64_t numel() const {
    return std::accumulate(shape_.begin(), shape_.end(), int64_t{1}, std::multiplies<>());
  }
  int64_t size() const { return numel(); }
  DataType dtype() const { return dtype_; }
  DataType type() const { return dtype_; }
  Place place() const { return place_; }
  bool is_cpu() const { return place_ == CPUPlace(); }
  bool is_gpu() const { return !is_cpu(); }
  bool is_contiguous() const { return true; }
  bool initialized() const { return handle_ != nullptr; }
  bool is_initialized() const { return initialized(); }
  bool defined() const { return initialized(); }

  void* data() const {
    PD_CHECK(initialized(), "The tensor has no elements.");
    return data_;
  }
  template <class T>
  T* data() const {
    PD_CHECK(kDataTypeOf<std::remove_const_t<T>> == dtype_, "The tensor is ", dtype_,
             ", but is read as ", kDataTypeOf<std::remove_const_t<T>>, ".");
    return static_cast<T*>(data());
  }
  template <class T>
  T* mutable_data(Place place = {});
  void reshape(const std::vector<int64_t>& shape);

  Tensor contiguous() const { return *this; }
  Tensor cast(DataType dtype) const;
  Tensor copy_to(Place place, bool blocking = true) const;
  // A view of the rows from `begin` up to `end`.
  Tensor slice(int64_t begin, int64_t end) const;

 private:
  friend struct detail::Wire;

  std::shared_ptr<const int64_t> handle_;
  void* data_ = nullptr;
  std::vector<int64_t> shape_;
  DataType dtype_ = DataType::UNDEFINED;
  Place place_;
};

}  // namespace paddle
