#pragma once

#include <string>

#include "core/launch.h"

namespace pd::plan {

struct Step {
  std::unique_ptr<Launch> launch;
  std::string caller;  // The public operator, for errors.
};

// Launches in order. A tensor in them is either a constant, or lies on a stand-in: a withheld
// storage that names memory which each run provides anew.
struct Trace {
  using StandIns = std::vector<std::shared_ptr<Storage>>;

  StandIns imports;
  std::vector<Step> steps;
  StandIns exports;
};

// Whether the elements are all of the storage, each once.
inline bool fills_storage(const Tensor& x) {
  return x.is_dense(x.layout()) && x.numel() * size_of(x.dtype()) == x.storage()->bytes();
}

// Whether two tensors of one shape have each element at the same distance from the first.
inline bool have_same_order(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape()) return false;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    if (a.size(axis) > 1 && a.stride(axis) != b.stride(axis)) return false;
  }
  return true;
}

inline bool are_same_elements(const Tensor& a, const Tensor& b) {
  return a.storage() == b.storage() && a.offset() == b.offset() && a.dtype() == b.dtype() &&
         have_same_order(a, b);
}

}  // namespace pd::plan
