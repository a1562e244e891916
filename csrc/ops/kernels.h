// The kernels under the primitives. Operands may be strided unless a comment says otherwise. On a
// GPU, reductions and products also take the half formats.
#pragma once

#include "core/kernel.h"
#include "ops/chain.h"
#include "ops/modes.h"

namespace pd {

namespace kernels {

// Broadcasts and converts. The two do not overlap.
inline Kernel<In /*source*/, Out> copy{"copy", Placement::Anywhere};
// The result is dense, and has the dtype of the parts.
inline Kernel<TensorSpan, int /*axis*/, Out> concat{"concat", Placement::Anywhere};
// Operands broadcast, and are converted to the dtype in which the functor computes.
inline Kernel<Functor, DType /*computed in*/, TensorSpan, Out> map{"map", Placement::Anywhere};
// The same for several functors, which compute in the result's dtype: float32 or float64.
inline Kernel<const Chain&, TensorSpan, Out> map_chain{"map_chain", Placement::Anywhere};
// Element i of the dense result is origin + (first + i) * step. Origin and step are 0-d and on the
// host: int64 for a result of int64, and float64 for one of float32 or float64.
inline Kernel<In /*origin*/, In /*step*/, int64_t /*first*/, Out> arange{"arange",
                                                                         Placement::Anywhere};

// The result is dense and has x's dtype: bool, int64, float32, float64 or complex128.
inline Kernel<Reduction, In, const Dims& /*axes*/, Out> reduce{"reduce"};
// The first position of the Max or Min along the last axis of a dense x.
inline Kernel<Reduction, In, Out> arg_reduce{"arg_reduce"};

// Indices are int64, of one shape, and address consecutive axes; kernels check every one of them
// before they write. The result of `gather` and the values of `scatter` are dense.
inline Kernel<In, int /*first axis*/, TensorSpan /*indices*/, ErrorKind, Out> gather{"gather"};
inline Kernel<Combine, In /*values*/, int, TensorSpan, ErrorKind, Out> scatter{"scatter"};
// The coordinates of the true elements of a dense mask.
inline Kernel<In, Out> nonzero{"nonzero"};

// a is [..., m, k], and b is [k, n] or has a's batch shape. The optional bias is a dense [n].
// The result is dense; all are float32, float64 or int64.
inline Kernel<In /*a*/, In /*b*/, In /*bias*/, const Epilogue&, Out> matmul{"matmul"};

// The results are dense: float32 or float64 for the first two, int64 for the others.
inline Kernel<Generator*, double /*low*/, double /*high*/, Out> uniform{"uniform"};
inline Kernel<Generator*, double /*mean*/, double /*std*/, Out> normal{"normal"};
inline Kernel<Generator*, int64_t /*low*/, int64_t /*high*/, Out> randint{"randint"};
inline Kernel<Generator*, Out> randperm{"randperm"};
// Takes the next stream of the counter-based generator. The result is a PhiloxKey, as two int64.
inline Kernel<Generator*, Out> philox_key{"philox_key"};

}  // namespace kernels
}  // namespace pd
