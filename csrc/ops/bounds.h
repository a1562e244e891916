#pragma once

#include <optional>

#include "ops/kernels.h"

namespace pd {

// What a tensor's elements must lie between, inclusively, and what to call them if they do not.
struct Bounds {
  double low, high;
  std::string name;
  ErrorKind error = ErrorKind::InvalidArgument;

  [[noreturn]] void refuse(const std::string& value) const;
};

// Ids must be in [0, limit), or equal the exempt one.
struct IdRange {
  int64_t limit;
  std::optional<int64_t> exempt;
  const char* noun;
  ErrorKind error;

  [[noreturn]] void refuse(int64_t id) const;
};

// Raises on the first element that is NaN or out of bounds. As a kernel, it lets an operator check
// values without asking whether its tensors have any.
void check_within(const Tensor& x, const Bounds& bounds);

namespace kernels {
// The operand is dense: int64, float32 or float64.
inline Kernel<In, const Bounds&> check_within{"check_within"};
inline Kernel<In /*int64*/, const IdRange&> check_ids{"check_ids"};
}  // namespace kernels
}  // namespace pd
