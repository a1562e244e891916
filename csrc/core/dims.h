#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "core/error.h"

namespace pd {

// A shape, strides or a list of axes: a vector of int64 that is on the stack at the usual ranks.
class Dims {
 public:
  Dims() = default;
  explicit Dims(int size, int64_t value = 0) {
    reserve(size);
    std::fill_n(data_, size_ = size, value);
  }
  Dims(const int64_t* first, const int64_t* last) { assign(first, last); }
  Dims(std::initializer_list<int64_t> values) { assign(values.begin(), values.end()); }
  Dims(const Dims& other) { assign(other.begin(), other.end()); }
  Dims& operator=(const Dims& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }
  ~Dims() {
    if (data_ != inline_) delete[] data_;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* begin() { return data_; }
  int64_t* end() { return data_ + size_; }
  const int64_t* begin() const { return data_; }
  const int64_t* end() const { return data_ + size_; }
  int64_t& operator[](int64_t i) { return data_[i]; }
  int64_t operator[](int64_t i) const { return data_[i]; }
  int64_t& back() { return data_[size_ - 1]; }
  int64_t back() const { return data_[size_ - 1]; }

  void push_back(int64_t value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  void insert(int position, int64_t value);
  void erase(int position);
  bool contains(int64_t value) const { return std::find(begin(), end(), value) != end(); }

  Dims first(int count) const { return {begin(), begin() + count}; }
  Dims from(int position) const { return {begin() + position, end()}; }
  Dims with(int position, int64_t value) const;
  // Raises instead of overflowing.
  int64_t product() const;

  friend bool operator==(const Dims& a, const Dims& b) {
    if (a.size_ != b.size_) return false;
    for (int i = 0; i < a.size_; ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }

 private:
  static constexpr int kInline = 6;

  void reserve(int size) {
    if (size > capacity_) grow(size);
  }
  void grow(int size);
  void assign(const int64_t* first, const int64_t* last);

  int64_t* data_ = inline_;
  int size_ = 0;
  int capacity_ = kInline;
  int64_t inline_[kInline];
};

Dims join(const Dims& front, const Dims& back);
std::string describe(const Dims& dims);

// 0, 1, ..., count - 1.
Dims all_axes(int count);
Dims inverse_permutation(const Dims& axes);
Dims row_major_strides(const Dims& shape);
Dims broadcast_shapes(const Dims& a, const Dims& b);

// An axis counted from the front. A 0-d tensor takes 0 and -1, as if it had one axis.
int wrap_axis(int64_t axis, int ndim);
// Distinct axes counted from the front, in the order given. No axes means all of them.
Dims wrap_axes(const Dims& axes, int ndim);
// An index counted from the front.
int64_t wrap_index(int64_t index, int64_t size, int axis,
                   ErrorKind refusal = ErrorKind::OutOfRange);

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace pd
