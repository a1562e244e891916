#pragma once

#include "core/tensor.h"

namespace pd {

Tensor softmax(const Tensor& x, int64_t axis);
Tensor log_softmax(const Tensor& x, int64_t axis);

// The loss of each row of [N, C] logits against [N] labels; rows with the ignored label give 0.
Tensor softmax_cross_entropy(const Tensor& logits, const Tensor& labels, int64_t ignore_index);

}  // namespace pd
