// The parts of NVIDIA's libraries that we call, so that building needs no CUDA toolkit. The tests
// compare every line with NVIDIA's headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pd::cuda {

// Any of their opaque pointers. Device addresses are plain pointers too, and enumerations are int.
using Handle = void*;

struct BlasHeuristic {
  uint64_t algo[8];
  size_t workspaceSize;
  int state;
  float wavesCount;
  int reserved[4];
};

struct DnnCandidate {
  int algo, status;
  float time;
  size_t memory;
  int determinism, mathType, reserved[3];
};

// clang-format off
#define PD_CUDA_CONSTANTS(X) \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CUDA_ERROR_NOT_READY, 600) \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_EVENT_BLOCKING_SYNC, 1) \
  X(CU_EVENT_DISABLE_TIMING, 2) \
  X(CU_MEMHOSTALLOC_PORTABLE, 1) \
  X(CU_MEMHOSTALLOC_DEVICEMAP, 2) \
  X(CU_STREAM_NON_BLOCKING, 1) \
  X(CUDA_R_32F, 0) \
  X(CUDA_R_64F, 1) \
  X(CUDA_R_16F, 2) \
  X(CUDA_C_32F, 4) \
  X(CUDA_C_64F, 5) \
  X(CUDA_R_16BF, 14) \
  X(CUBLAS_COMPUTE_32F, 68) \
  X(CUBLAS_COMPUTE_64F, 70) \
  X(CUBLAS_COMPUTE_32F_FAST_TF32, 77) \
  X(CUBLAS_DIAG_NON_UNIT, 0) \
  X(CUBLAS_DIAG_UNIT, 1) \
  X(CUBLAS_FILL_MODE_LOWER, 0) \
  X(CUBLAS_FILL_MODE_UPPER, 1) \
  X(CUBLAS_SIDE_RIGHT, 1) \
  X(CUBLAS_OP_N, 0) \
  X(CUBLAS_OP_T, 1) \
  X(CUBLASLT_EPILOGUE_BIAS, 4) \
  X(CUBLASLT_MATMUL_DESC_TRANSA, 3) \
  X(CUBLASLT_MATMUL_DESC_TRANSB, 4) \
  X(CUBLASLT_MATMUL_DESC_EPILOGUE, 7) \
  X(CUBLASLT_MATMUL_DESC_BIAS_POINTER, 8) \
  X(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 1) \
  X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 5) \
  X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 6) \
  X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 7) \
  X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 8) \
  X(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 5) \
  X(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 6) \
  X(CUDNN_CROSS_CORRELATION, 1) \
  X(CUDNN_DATA_FLOAT, 0) \
  X(CUDNN_DATA_DOUBLE, 1) \
  X(CUDNN_DATA_HALF, 2) \
  X(CUDNN_DATA_BFLOAT16, 9) \
  X(CUDNN_DEFAULT_MATH, 0) \
  X(CUDNN_TENSOR_OP_MATH, 1) \
  X(CUDNN_FMA_MATH, 3) \
  X(CUDNN_DETERMINISTIC, 1) \
  X(CUDNN_STATUS_NOT_SUPPORTED, 3000) \
  X(CUDNN_TENSOR_NHWC, 1) \
  X(CUFFT_FORWARD, -1) \
  X(CUFFT_INVERSE, 1) \
  X(CUSOLVER_EIG_MODE_NOVECTOR, 0) \
  X(CUSOLVER_EIG_MODE_VECTOR, 1) \
  PD_DNN_GRAPH_CONSTANTS(X)

#define PD_DNN_GRAPH_CONSTANTS(X) \
  X(CUDNN_ATTR_ENGINEHEUR_MODE, 200) \
  X(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, 201) \
  X(CUDNN_ATTR_ENGINEHEUR_RESULTS, 202) \
  X(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, 401) \
  X(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, 400) \
  X(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, 402) \
  X(CUDNN_ATTR_MATMUL_COMP_TYPE, 1500) \
  X(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, 800) \
  X(CUDNN_ATTR_OPERATIONGRAPH_OPS, 801) \
  X(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_BDESC, 3005) \
  X(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_COMPARISON_MODE, 3007) \
  X(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_XDESC, 3000) \
  X(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_YDESC, 3006) \
  X(CUDNN_ATTR_OPERATION_MATMUL_ADESC, 1520) \
  X(CUDNN_ATTR_OPERATION_MATMUL_BDESC, 1521) \
  X(CUDNN_ATTR_OPERATION_MATMUL_CDESC, 1522) \
  X(CUDNN_ATTR_OPERATION_MATMUL_DESC, 1523) \
  X(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, 752) \
  X(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, 750) \
  X(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, 751) \
  X(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, 753) \
  X(CUDNN_ATTR_OPERATION_REDUCTION_DESC, 1612) \
  X(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, 1610) \
  X(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, 1611) \
  X(CUDNN_ATTR_OPERATION_RESHAPE_XDESC, 2200) \
  X(CUDNN_ATTR_OPERATION_RESHAPE_YDESC, 2201) \
  X(CUDNN_ATTR_POINTWISE_MATH_PREC, 1) \
  X(CUDNN_ATTR_POINTWISE_MODE, 0) \
  X(CUDNN_ATTR_REDUCTION_COMP_TYPE, 1601) \
  X(CUDNN_ATTR_REDUCTION_OPERATOR, 1600) \
  X(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 900) \
  X(CUDNN_ATTR_TENSOR_DATA_TYPE, 901) \
  X(CUDNN_ATTR_TENSOR_DIMENSIONS, 902) \
  X(CUDNN_ATTR_TENSOR_IS_BY_VALUE, 908) \
  X(CUDNN_ATTR_TENSOR_IS_VIRTUAL, 907) \
  X(CUDNN_ATTR_TENSOR_STRIDES, 903) \
  X(CUDNN_ATTR_TENSOR_UNIQUE_ID, 906) \
  X(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, 1001) \
  X(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, 1000) \
  X(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, 1003) \
  X(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, 3) \
  X(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, 4) \
  X(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, 5) \
  X(CUDNN_BACKEND_MATMUL_DESCRIPTOR, 18) \
  X(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, 15) \
  X(CUDNN_BACKEND_OPERATION_DIAGONAL_BAND_MASK_DESCRIPTOR, 44) \
  X(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR, 19) \
  X(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, 13) \
  X(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR, 22) \
  X(CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR, 31) \
  X(CUDNN_BACKEND_POINTWISE_DESCRIPTOR, 0) \
  X(CUDNN_BACKEND_REDUCTION_DESCRIPTOR, 21) \
  X(CUDNN_BACKEND_TENSOR_DESCRIPTOR, 17) \
  X(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, 16) \
  X(CUDNN_HEUR_MODE_A, 3) \
  X(CUDNN_POINTWISE_ADD, 0) \
  X(CUDNN_POINTWISE_CMP_GE, 303) \
  X(CUDNN_POINTWISE_DIV, 6) \
  X(CUDNN_POINTWISE_EXP, 13) \
  X(CUDNN_POINTWISE_IDENTITY, 21) \
  X(CUDNN_POINTWISE_LOG, 15) \
  X(CUDNN_POINTWISE_MUL, 1) \
  X(CUDNN_POINTWISE_SUB, 9) \
  X(CUDNN_REDUCE_TENSOR_ADD, 0) \
  X(CUDNN_REDUCE_TENSOR_MAX, 3) \
  X(CUDNN_TYPE_BACKEND_DESCRIPTOR, 15) \
  X(CUDNN_TYPE_BOOLEAN, 2) \
  X(CUDNN_TYPE_DATA_TYPE, 1) \
  X(CUDNN_TYPE_HANDLE, 0) \
  X(CUDNN_TYPE_HEUR_MODE, 8) \
  X(CUDNN_TYPE_INT64, 3) \
  X(CUDNN_TYPE_POINTWISE_MODE, 14) \
  X(CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, 18) \
  X(CUDNN_TYPE_VOID_PTR, 6)

// Each is X(name, parameters...), and returns a status that is zero on success.
#define PD_DRIVER_FUNCTIONS(X) \
  X(cuInit, unsigned) \
  X(cuDriverGetVersion, int*) \
  X(cuGetErrorString, int, const char**) \
  X(cuDeviceGetCount, int*) \
  X(cuDeviceGet, int*, int) \
  X(cuDeviceGetName, char*, int, int) \
  X(cuDeviceGetAttribute, int*, int, int) \
  X(cuDeviceTotalMem_v2, size_t*, int) \
  X(cuDevicePrimaryCtxRetain, Handle*, int) \
  X(cuCtxSetCurrent, Handle) \
  X(cuCtxSynchronize) \
  X(cuMemGetInfo_v2, size_t*, size_t*) \
  X(cuMemAlloc_v2, void**, size_t) \
  X(cuMemFree_v2, void*) \
  X(cuMemHostAlloc, void**, size_t, unsigned) \
  X(cuMemFreeHost, void*) \
  X(cuMemcpyHtoDAsync_v2, void*, const void*, size_t, Handle) \
  X(cuMemcpyDtoHAsync_v2, void*, const void*, size_t, Handle) \
  X(cuMemcpyPeerAsync, void*, Handle, const void*, Handle, size_t, Handle) \
  X(cuMemsetD8Async, void*, unsigned char, size_t, Handle) \
  X(cuStreamCreateWithPriority, Handle*, unsigned, int) \
  X(cuStreamQuery, Handle) \
  X(cuStreamSynchronize, Handle) \
  X(cuStreamWaitEvent, Handle, Handle, unsigned) \
  X(cuEventCreate, Handle*, unsigned) \
  X(cuEventDestroy_v2, Handle) \
  X(cuEventRecord, Handle, Handle) \
  X(cuEventQuery, Handle) \
  X(cuEventSynchronize, Handle) \
  X(cuEventElapsedTime, float*, Handle, Handle) \
  X(cuModuleLoadData, Handle*, const void*) \
  X(cuModuleGetFunction, Handle*, Handle, const char*) \
  X(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    Handle, void**, void**)

#define PD_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, int*, int*) \
  X(nvrtcGetNumSupportedArchs, int*) \
  X(nvrtcGetSupportedArchs, int*) \
  X(nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*, \
    const char* const*) \
  X(nvrtcDestroyProgram, Handle*) \
  X(nvrtcCompileProgram, Handle, int, const char* const*) \
  X(nvrtcGetProgramLogSize, Handle, size_t*) \
  X(nvrtcGetProgramLog, Handle, char*) \
  X(nvrtcGetCUBINSize, Handle, size_t*) \
  X(nvrtcGetCUBIN, Handle, char*) \
  X(nvrtcGetPTXSize, Handle, size_t*) \
  X(nvrtcGetPTX, Handle, char*)

#define PD_BLAS_FUNCTIONS(X) \
  X(cublasLtCreate, Handle*) \
  X(cublasLtMatmulDescCreate, Handle*, int, int) \
  X(cublasLtMatmulDescDestroy, Handle) \
  X(cublasLtMatmulDescSetAttribute, Handle, int, const void*, size_t) \
  X(cublasLtMatrixLayoutCreate, Handle*, int, uint64_t, uint64_t, int64_t) \
  X(cublasLtMatrixLayoutDestroy, Handle) \
  X(cublasLtMatrixLayoutSetAttribute, Handle, int, const void*, size_t) \
  X(cublasLtMatmulPreferenceCreate, Handle*) \
  X(cublasLtMatmulPreferenceDestroy, Handle) \
  X(cublasLtMatmulPreferenceSetAttribute, Handle, int, const void*, size_t) \
  X(cublasLtMatmulAlgoGetHeuristic, Handle, Handle, Handle, Handle, Handle, Handle, Handle, int, \
    BlasHeuristic*, int*) \
  X(cublasLtMatmul, Handle, Handle, const void*, const void*, Handle, const void*, Handle, \
    const void*, const void*, Handle, void*, Handle, const void*, void*, size_t, Handle)

// The three passes of a convolution differ only in their names.
#define PD_DNN_PASS(X, pass) \
  X(cudnnGetConvolution##pass##Algorithm_v7, Handle, Handle, Handle, Handle, Handle, int, int*, \
    DnnCandidate*) \
  X(cudnnFindConvolution##pass##Algorithm, Handle, Handle, Handle, Handle, Handle, int, int*, \
    DnnCandidate*) \
  X(cudnnGetConvolution##pass##WorkspaceSize, Handle, Handle, Handle, Handle, Handle, int, size_t*) \
  X(cudnnConvolution##pass, Handle, const void*, Handle, const void*, Handle, const void*, Handle, \
    int, void*, size_t, const void*, Handle, void*)

#define PD_DNN_FUNCTIONS(X) \
  X(cudnnCreate, Handle*) \
  X(cudnnSetStream, Handle, Handle) \
  X(cudnnCreateTensorDescriptor, Handle*) \
  X(cudnnDestroyTensorDescriptor, Handle) \
  X(cudnnSetTensorNdDescriptor, Handle, int, int, const int*, const int*) \
  X(cudnnCreateFilterDescriptor, Handle*) \
  X(cudnnDestroyFilterDescriptor, Handle) \
  X(cudnnSetFilterNdDescriptor, Handle, int, int, int, const int*) \
  X(cudnnCreateConvolutionDescriptor, Handle*) \
  X(cudnnDestroyConvolutionDescriptor, Handle) \
  X(cudnnSetConvolutionNdDescriptor, Handle, int, const int*, const int*, const int*, int, int) \
  X(cudnnSetConvolutionGroupCount, Handle, int) \
  X(cudnnSetConvolutionMathType, Handle, int) \
  X(cudnnBackendCreateDescriptor, int, Handle*) \
  X(cudnnBackendDestroyDescriptor, Handle) \
  X(cudnnBackendSetAttribute, Handle, int, int, int64_t, const void*) \
  X(cudnnBackendGetAttribute, Handle, int, int, int64_t, int64_t*, void*) \
  X(cudnnBackendFinalize, Handle) \
  X(cudnnBackendExecute, Handle, Handle, Handle) \
  PD_DNN_PASS(X, Forward) \
  PD_DNN_PASS(X, BackwardData) \
  PD_DNN_PASS(X, BackwardFilter)

// P is S for float32, or D for float64.
#define PD_SOLVER_PRECISION(X, P) \
  X(cusolverDn##P##potrf_bufferSize, Handle, int, int, void*, int, int*) \
  X(cusolverDn##P##potrf, Handle, int, int, void*, int, void*, int, int*) \
  X(cusolverDn##P##getrf_bufferSize, Handle, int, int, void*, int, int*) \
  X(cusolverDn##P##getrf, Handle, int, int, void*, int, void*, int*, int*) \
  X(cusolverDn##P##geqrf_bufferSize, Handle, int, int, void*, int, int*) \
  X(cusolverDn##P##geqrf, Handle, int, int, void*, int, void*, void*, int, int*) \
  X(cusolverDn##P##orgqr_bufferSize, Handle, int, int, int, const void*, int, const void*, int*) \
  X(cusolverDn##P##orgqr, Handle, int, int, int, void*, int, const void*, void*, int, int*) \
  X(cusolverDn##P##gesvd_bufferSize, Handle, int, int, int*) \
  X(cusolverDn##P##gesvd, Handle, signed char, signed char, int, int, void*, int, void*, void*, \
    int, void*, int, void*, int, void*, int*) \
  X(cusolverDn##P##syevd_bufferSize, Handle, int, int, int, const void*, int, const void*, int*) \
  X(cusolverDn##P##syevd, Handle, int, int, int, void*, int, void*, void*, int, int*) \
  X(cublas##P##trsm_v2, Handle, int, int, int, int, int, int, const void*, const void*, int, \
    void*, int)

// cuSOLVER links to cuBLAS, so looking in the one finds the functions of both.
#define PD_SOLVER_FUNCTIONS(X) \
  X(cusolverDnCreate, Handle*) \
  X(cusolverDnSetStream, Handle, Handle) \
  X(cublasCreate_v2, Handle*) \
  X(cublasSetStream_v2, Handle, Handle) \
  PD_SOLVER_PRECISION(X, S) \
  PD_SOLVER_PRECISION(X, D)

#define PD_FOURIER_FUNCTIONS(X) \
  X(cufftCreate, int*) \
  X(cufftDestroy, int) \
  X(cufftSetAutoAllocation, int, int) \
  X(cufftSetStream, int, Handle) \
  X(cufftSetWorkArea, int, void*) \
  X(cufftXtMakePlanMany, int, int, long long*, long long*, long long, long long, int, long long*, \
    long long, long long, int, long long, size_t*, int) \
  X(cufftXtExec, int, void*, void*, int)
// clang-format on

#define PD_CONSTANT(name, value) inline constexpr int name = value;
PD_CUDA_CONSTANTS(PD_CONSTANT)
#undef PD_CONSTANT

}  // namespace pd::cuda
