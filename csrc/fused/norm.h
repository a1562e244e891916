// Weight and bias may be absent.
#pragma once

#include "core/tensor.h"

namespace pd {

// Over all axes but the second. With `use_batch_stats`, the running statistics keep the fraction
// `momentum` of their old values, and the variance that joins them is the biased one.
Tensor batch_norm(const Tensor& x, const Tensor& weight, const Tensor& bias,
                  const Tensor& running_mean, const Tensor& running_variance, bool use_batch_stats,
                  double momentum, double epsilon);

// Over the last `axes_count` axes. Without centring, this is RMS norm.
Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, int64_t axes_count,
                  double epsilon, bool is_centred);

}  // namespace pd
