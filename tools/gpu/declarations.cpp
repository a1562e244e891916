// Compiles only if csrc/backend/cuda/declarations.h agrees with NVIDIA's headers.

// First, since their headers define some of the same names as macros.
// clang-format off
#include "backend/cuda/declarations.h"
#include "simulator/blas_types.h"
// clang-format on

#include <cublasLt.h>
#include <cuda.h>
#include <cudnn.h>
#include <cufftXt.h>
#include <cusolverDn.h>
#include <nvrtc.h>

#include <type_traits>

// The library still exports the first version, which we use, under the plain name.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float*, CUevent, CUevent);
static_assert(std::is_same_v<decltype(cuEventElapsedTime), decltype(cuEventElapsedTime_v2)>);

using pd::cuda::BlasHeuristic, pd::cuda::DnnCandidate, pd::cuda::Handle;

// Whether values of the two types are passed alike, and point to things that are laid out alike.
template <class Our, class Their>
constexpr bool is_compatible() {
  using Ours = std::remove_cv_t<Our>;
  using Theirs = std::remove_cv_t<Their>;
  if constexpr (sizeof(Ours) != sizeof(Theirs)) {
    return false;
  } else if constexpr (!std::is_pointer_v<Ours>) {
    return !std::is_pointer_v<Theirs> && std::is_class_v<Ours> == std::is_class_v<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  } else if constexpr (std::is_void_v<std::remove_pointer_t<Ours>>) {
    return std::is_pointer_v<Theirs> || std::is_same_v<Theirs, CUdeviceptr>;
  } else {
    return std::is_pointer_v<Theirs> &&
           is_compatible<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  }
}

template <class... Ours>
struct Signature {
  template <class Status, class... Theirs>
  static constexpr bool matches(Status (*)(Theirs...)) {
    return sizeof(Status) == sizeof(int) && (is_compatible<Ours, Theirs>() && ...);
  }
};

static_assert(!Signature<size_t*>::matches(cuDeviceGetCount));
static_assert(!Signature<size_t>::matches(cuInit));

#define CHECK_FUNCTION(name, ...) static_assert(Signature<__VA_ARGS__>::matches(::name));
PD_DRIVER_FUNCTIONS(CHECK_FUNCTION)
PD_NVRTC_FUNCTIONS(CHECK_FUNCTION)
PD_BLAS_FUNCTIONS(CHECK_FUNCTION)
PD_DNN_FUNCTIONS(CHECK_FUNCTION)
PD_SOLVER_FUNCTIONS(CHECK_FUNCTION)
PD_FOURIER_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_CONSTANT(name, value) static_assert(name == value);
PD_CUDA_CONSTANTS(CHECK_CONSTANT)

#define CHECK_FIELD(Ours, Theirs, field)                            \
  static_assert(offsetof(Ours, field) == offsetof(Theirs, field) && \
                sizeof(Ours::field) == sizeof(Theirs::field))
CHECK_FIELD(BlasHeuristic, cublasLtMatmulHeuristicResult_t, algo);
CHECK_FIELD(BlasHeuristic, cublasLtMatmulHeuristicResult_t, workspaceSize);
CHECK_FIELD(BlasHeuristic, cublasLtMatmulHeuristicResult_t, state);

#define CHECK_CANDIDATE(Theirs)                   \
  CHECK_FIELD(DnnCandidate, Theirs, algo);        \
  CHECK_FIELD(DnnCandidate, Theirs, status);      \
  CHECK_FIELD(DnnCandidate, Theirs, determinism); \
  CHECK_FIELD(DnnCandidate, Theirs, mathType)
CHECK_CANDIDATE(cudnnConvolutionFwdAlgoPerf_t);
CHECK_CANDIDATE(cudnnConvolutionBwdDataAlgoPerf_t);
CHECK_CANDIDATE(cudnnConvolutionBwdFilterAlgoPerf_t);
