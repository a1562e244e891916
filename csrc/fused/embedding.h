#pragma once

#include <optional>

#include "core/tensor.h"

namespace pd {

// The rows of `weight` at `ids`. The padding row reads as zeros and gets no gradient.
Tensor embedding(const Tensor& weight, const Tensor& ids, std::optional<int64_t> padding_index);

}  // namespace pd
