#include "backend/cpu/buffer.h"

namespace pd::cpu {

Buffer<int64_t> offsets_of(const Dims& shape, const Dims& strides, int64_t start) {
  Buffer<int64_t> table(shape.product());
  if (table.size() == 0) return table;
  int64_t* offsets = table.data();
  offsets[0] = start;
  int64_t filled = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    const int64_t size = shape[axis], stride = strides[axis];
    for (int64_t i = 1; i < size; ++i) {
      for (int64_t j = 0; j < filled; ++j) offsets[i * filled + j] = offsets[j] + i * stride;
    }
    filled *= size;
  }
  return table;
}

Buffer<int64_t> offsets_of(const Tensor& x, int first, int last) {
  return offsets_of(x.shape().first(last).from(first), x.strides().first(last).from(first));
}

}  // namespace pd::cpu
