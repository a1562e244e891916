// Draws whose number of random bits depends on the values, so that they need a loop.
#pragma once

#include "core/kernel.h"

namespace pd {

// A parameter that is not positive gives zero. The results have the parameters' dtype.
Tensor poisson(const Tensor& mean);
Tensor standard_gamma(const Tensor& shape);

// The operands broadcast, and the result is int64.
Tensor binomial(const Tensor& count, const Tensor& chance);

// `count` int64 indices into the last axis, for each vector of weights.
Tensor multinomial(const Tensor& weights, int64_t count, bool replacement);

// Integers from `first` to `last`, both included, as residues of the generator's raw output.
Tensor random_residues(const Dims& shape, int64_t first, int64_t last, Device device);

namespace kernels {

// Every tensor is dense. Counts and indices are int64, and the rest float64.
inline Kernel<Generator*, In /*mean*/, Out> poisson{"poisson"};
inline Kernel<Generator*, In /*shape*/, Out> standard_gamma{"standard_gamma"};
inline Kernel<Generator*, In /*count*/, In /*chance*/, Out> binomial{"binomial"};
inline Kernel<Generator*, In /*weights*/, bool /*replacement*/, Out> multinomial{"multinomial"};
inline Kernel<Generator*, int64_t /*first*/, int64_t /*last*/, Out> random_residues{
    "random_residues"};

}  // namespace kernels
}  // namespace pd
