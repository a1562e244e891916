#include "backend/cpu/strided_loop.h"

namespace pd::cpu {

StridedLoop::StridedLoop(const Tensor& result, TensorSpan operands)
    : count_(1 + static_cast<int>(operands.size())) {
  const auto operand = [&](int i) -> const Tensor& { return i ? operands[i - 1] : result; };
  const auto stride_of = [&](int i, int axis) -> int64_t {
    const Tensor& x = operand(i);
    const int own = axis - (result.ndim() - x.ndim());
    return own < 0 || x.size(own) == 1 ? 0 : x.stride(own) * size_of(x.dtype());
  };
  Dims order;
  for (int axis = result.ndim() - 1; axis >= 0; --axis) {
    if (result.size(axis) == 1) continue;
    int place = order.size();
    const int64_t stride = std::abs(result.stride(axis));
    while (place > 0 && std::abs(result.strides()[order[place - 1]]) > stride) --place;
    order.insert(place, axis);
  }
  for (int64_t axis : order) {
    bool continues = !shape_.empty();
    for (int i = 0; i < count_ && continues; ++i) {
      continues = stride_of(i, axis) == strides_[i].back() * shape_.back();
    }
    if (continues) {
      shape_.back() *= result.size(axis);
      continue;
    }
    shape_.push_back(result.size(axis));
    for (int i = 0; i < count_; ++i) strides_[i].push_back(stride_of(i, axis));
  }
  for (int i = 0; i < count_; ++i) {
    starts_[i] = operand(i).bytes();
    if (order.empty()) strides_[i].push_back(size_of(operand(i).dtype()));
  }
  if (order.empty()) shape_.push_back(1);
}

void StridedLoop::for_each_run(int64_t begin, int64_t end, Run run) const {
  for_each_block(begin, end, 0,
                 [&](std::byte* const* at, int64_t length, int64_t) { run(at, length); });
}

void StridedLoop::for_each_block(int64_t begin, int64_t end, int64_t limit, Block block) const {
  constexpr int64_t kShortRun = 12;
  const int64_t most_rows = shape_.size() > 1 && shape_[0] <= kShortRun ? limit / shape_[0] : 1;
  std::byte* at[kMaxOperands];
  std::copy_n(starts_, count_, at);
  Dims position(shape_.size());
  const auto move = [&](int axis, int64_t distance) {
    position[axis] += distance;
    for (int i = 0; i < count_; ++i) at[i] += distance * strides_[i][axis];
  };
  for (int64_t axis = 0, rest = begin; rest > 0; rest /= shape_[axis++]) {
    move(axis, rest % shape_[axis]);
  }
  for (int64_t left = end - begin;;) {
    const int64_t length = std::min(left, shape_[0] - position[0]);
    const int64_t rows = most_rows > 1 && length == shape_[0]
                             ? std::min({most_rows, shape_[1] - position[1], left / length})
                             : 1;
    block(at, length, rows);
    if ((left -= length * rows) == 0) return;
    if (position[0]) move(0, -position[0]);
    if (rows > 1) move(1, rows - 1);
    int axis = 1;
    for (; position[axis] + 1 == shape_[axis]; ++axis) move(axis, -position[axis]);
    move(axis, 1);
  }
}

}  // namespace pd::cpu
