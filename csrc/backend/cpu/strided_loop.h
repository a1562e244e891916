#pragma once

#include "core/function_ref.h"
#include "core/tensor.h"

namespace pd::cpu {

// Walks a result and the operands that broadcast to it, in the result's memory order, as runs
// that are as long as the strides allow. The result is operand 0.
class StridedLoop {
 public:
  static constexpr int kMaxOperands = 8;
  using Run = FunctionRef<void(std::byte* const* starts, int64_t length)>;
  using Block = FunctionRef<void(std::byte* const* starts, int64_t length, int64_t rows)>;

  StridedLoop(const Tensor& result, TensorSpan operands);

  // Axis 0 is the one along a run. Strides are in bytes.
  const Dims& shape() const { return shape_; }
  const Dims& strides(int operand) const { return strides_[operand]; }
  int64_t step(int operand) const { return strides_[operand][0]; }
  int64_t row_step(int operand) const { return shape_.size() > 1 ? strides_[operand][1] : 0; }

  // Covers the elements numbered from `begin` up to `end`.
  void for_each_run(int64_t begin, int64_t end, Run run) const;
  // The same, but runs that are too short to be worth a call each come several at a time, as the
  // rows of a block of at most `limit` elements.
  void for_each_block(int64_t begin, int64_t end, int64_t limit, Block block) const;

 private:
  int count_;
  Dims shape_;
  Dims strides_[kMaxOperands];
  std::byte* starts_[kMaxOperands];
};

}  // namespace pd::cpu
