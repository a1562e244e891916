// cuBLASLt: D = alpha op(A) op(B) + beta C + bias, on column-major matrices.

#include "blas_types.h"
// It must follow.
#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "library.h"

namespace sim {
namespace {

constexpr auto kInvalid = CUBLAS_STATUS_INVALID_VALUE;
constexpr auto kUnsupported = CUBLAS_STATUS_NOT_SUPPORTED;
constexpr uint32_t kFullAlignment = 256;
constexpr uint32_t kVectorBytes = 16;
constexpr uint64_t kUsefulWorkspace = 4096;

struct Handle {
  Context* context;
};

struct Operation {
  cublasComputeType_t compute;
  cudaDataType_t scale;
  int32_t transpose_a = CUBLAS_OP_N, transpose_b = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  uint64_t bias = 0;
};

struct Layout {
  cudaDataType_t type;
  int64_t rows, columns, leading;
  int32_t batch = 1;
  int64_t batch_stride = 0;

  bool operator==(const Layout&) const = default;
};

struct Preference {
  uint64_t workspace = 0;
  std::array<uint32_t, 4> alignments{kFullAlignment, kFullAlignment, kFullAlignment,
                                     kFullAlignment};
};

// The heuristic picks an algorithm that counts on all that it was promised.
struct Algorithm {
  static constexpr uint64_t kSeal = 0x73696D756C617465;

  uint64_t seal = kSeal;
  Preference needs;
  uint32_t epilogue, bias_alignment;
  std::array<uint8_t, 4> stride_alignments;
};
static_assert(sizeof(Algorithm) <= sizeof(cublasLtMatmulAlgo_t));

using Handles = Registry<Handle, CUBLAS_STATUS_NOT_INITIALIZED>;
using Operations = Registry<Operation, kInvalid>;
using Layouts = Registry<Layout, kInvalid>;
using Preferences = Registry<Preference, kInvalid>;

template <class Body>
cublasStatus_t call(const char* function, Body body) {
  return api(function, CUBLAS_STATUS_EXECUTION_FAILED, body);
}

template <class T>
void assign(T& attribute, const void* value, size_t size) {
  require(value && size == sizeof(T), kInvalid, "the attribute has another size");
  std::memcpy(&attribute, value, size);
}

[[noreturn]] void unknown_attribute() {
  throw Error<cublasStatus_t>{kUnsupported, "this attribute is not simulated"};
}

uint32_t alignment_of(uint64_t bytes, uint32_t most) {
  return 1u << std::countr_zero(bytes | most);
}

Element element_of(cudaDataType_t type) {
  switch (type) {
    case CUDA_R_16F:
      return Element::kHalf;
    case CUDA_R_16BF:
      return Element::kBFloat;
    case CUDA_R_32F:
      return Element::kFloat;
    case CUDA_R_64F:
      return Element::kDouble;
    default:
      throw Error<cublasStatus_t>{kUnsupported, "this data type is not simulated"};
  }
}

bool supports(const Operation& operation, cudaDataType_t input, cudaDataType_t output) {
  switch (operation.compute) {
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
      return operation.scale == CUDA_R_32F && input != CUDA_R_64F &&
             (output == input || output == CUDA_R_32F);
    case CUBLAS_COMPUTE_32F_FAST_TF32:
      return operation.scale == CUDA_R_32F && input == CUDA_R_32F && output == input;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return operation.scale == CUDA_R_64F && input == CUDA_R_64F && output == input;
    default:
      return false;
  }
}

// With the axes: batch, columns, rows.
Array as_array(const Layout& layout, bool transposed) {
  require(layout.rows > 0 && layout.columns > 0 && layout.batch > 0, kInvalid, "a matrix is empty");
  require(layout.leading >= layout.rows, kInvalid, "a leading dimension is less than the rows");
  require(std::max(layout.columns, layout.leading) <= INT32_MAX && layout.batch_stride >= 0,
          kUnsupported, "a size needs more than 32 bits, or a batch stride is negative");
  Array array{0,
              element_of(layout.type),
              {layout.batch, layout.columns, layout.rows},
              {layout.batch_stride, layout.leading, 1}};
  if (transposed) {
    std::swap(array.shape[1], array.shape[2]);
    std::swap(array.strides[1], array.strides[2]);
  }
  return array;
}

struct Product {
  enum { kA, kB, kC, kD };

  Product(const Operation& operation, std::array<cublasLtMatrixLayout_t, 4> handles) {
    for (int i = kA; i <= kD; ++i) {
      const Layout& layout = Layouts::get(handles[i]);
      const int32_t transpose = i == kA   ? operation.transpose_a
                                : i == kB ? operation.transpose_b
                                          : CUBLAS_OP_N;
      require(transpose >= CUBLAS_OP_N && transpose <= CUBLAS_OP_C, kInvalid,
              "unknown transposition");
      matrices[i] = as_array(layout, transpose != CUBLAS_OP_N);
      const int64_t strides = layout.leading | (layout.batch > 1 ? layout.batch_stride : 0);
      stride_alignments[i] = alignment_of(strides * size_of(matrices[i].element), kVectorBytes);
    }
    auto& [a, b, c, d] = matrices;
    require(a.shape[0] == d.shape[0] && b.shape[0] == d.shape[0] && c.shape[0] == d.shape[0],
            kInvalid, "the batch counts differ");
    require(a.shape[2] == d.shape[2] && a.shape[1] == b.shape[2] && b.shape[1] == d.shape[1] &&
                c.shape == d.shape,
            kInvalid, "the shapes do not match");
    require(d.shape[0] == 1 || d.strides[0] >= d.shape[2], kInvalid,
            "the results of the batch overlap");
    require(a.element == b.element && c.element == d.element &&
                supports(operation, Layouts::get(handles[kA]).type, Layouts::get(handles[kD]).type),
            kUnsupported, "the data, compute and scale types do not go together");
    require(operation.epilogue == CUBLASLT_EPILOGUE_DEFAULT ||
                operation.epilogue == CUBLASLT_EPILOGUE_BIAS,
            kUnsupported, "this epilogue is not simulated");
    if (operation.compute == CUBLAS_COMPUTE_32F_FAST_TF32)
      a.element = b.element = Element::kTensorFloat;
    if (operation.epilogue == CUBLASLT_EPILOGUE_BIAS) bias = operation.bias;
  }

  void run(int device, double alpha, double beta) const {
    const auto& [a, b, c, d] = matrices;
    const int64_t rows = d.shape[2], columns = d.shape[1], depth = a.shape[1];
    const std::vector<double> left = a.read(device), right = b.read(device);
    std::vector<double> result(d.count());
    for (int64_t column = 0; column < d.shape[0] * columns; ++column) {
      double* sums = &result[column * rows];
      for (int64_t k = 0; k < depth; ++k) {
        const double* terms = &left[(column / columns * depth + k) * rows];
        const double factor = right[column * depth + k];
        for (int64_t row = 0; row < rows; ++row) sums[row] += terms[row] * factor;
      }
    }
    blend(result, alpha, beta, c, device);
    if (bias) blend(result, 1, 1, {bias, d.element, d.shape, {0, 0, 1}}, device);
    d.write(device, result);
  }

  std::array<Array, 4> matrices;
  std::array<uint8_t, 4> stride_alignments;
  uint64_t bias = 0;
};

void check_algorithm(const Algorithm& algorithm, const Operation& operation,
                     const Product& product) {
  require(algorithm.seal == Algorithm::kSeal, kInvalid,
          "the algorithm is not one from the heuristic");
  require(algorithm.epilogue == operation.epilogue, kUnsupported,
          "the algorithm is for another epilogue");
  require(product.bias % algorithm.bias_alignment == 0, kUnsupported,
          "the bias is less aligned than the pointer that the heuristic saw");
  for (int i = Product::kA; i <= Product::kD; ++i) {
    require(product.matrices[i].address % algorithm.needs.alignments[i] == 0, kUnsupported,
            "a matrix is less aligned than the preference promised");
    require(product.stride_alignments[i] >= algorithm.stride_alignments[i], kUnsupported,
            "a stride is less aligned than the one that the heuristic saw");
  }
}

Context& context_of(cublasLtHandle_t handle) {
  Context& context = *Handles::get(handle).context;
  require(&context == &current_context(), CUBLAS_STATUS_EXECUTION_FAILED,
          "the handle was created on another device");
  return context;
}

}  // namespace
}  // namespace sim

using namespace sim;

const char* cublasLtGetStatusString(cublasStatus_t status) {
  const auto lock = enter(__func__);
  switch (status) {
    case CUBLAS_STATUS_SUCCESS:
      return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED:
      return "the library is not initialised";
    case CUBLAS_STATUS_INVALID_VALUE:
      return "invalid argument";
    case CUBLAS_STATUS_NOT_SUPPORTED:
      return "not supported";
    case CUBLAS_STATUS_EXECUTION_FAILED:
      return "the work could not be launched";
    default:
      return "unknown status";
  }
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return api(__func__, CUBLAS_STATUS_NOT_INITIALIZED,
             [&] { Handles::create(handle, {&current_context()}); });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return call(__func__, [&] { Handles::destroy(handle); });
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  return call(__func__, [&] { Operations::create(handle, {compute, scale}); });
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) {
  return call(__func__, [&] { Operations::destroy(handle); });
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t size) {
  return call(__func__, [&] {
    Operation& operation = Operations::get(handle);
    switch (attribute) {
      case CUBLASLT_MATMUL_DESC_TRANSA:
        return assign(operation.transpose_a, value, size);
      case CUBLASLT_MATMUL_DESC_TRANSB:
        return assign(operation.transpose_b, value, size);
      case CUBLASLT_MATMUL_DESC_EPILOGUE:
        return assign(operation.epilogue, value, size);
      case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
        return assign(operation.bias, value, size);
      default:
        unknown_attribute();
    }
  });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return call(__func__,
              [&] { Layouts::create(handle, {type, int64_t(rows), int64_t(columns), leading}); });
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) {
  return call(__func__, [&] { Layouts::destroy(handle); });
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t size) {
  return call(__func__, [&] {
    Layout& layout = Layouts::get(handle);
    switch (attribute) {
      case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
        return assign(layout.batch, value, size);
      case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
        return assign(layout.batch_stride, value, size);
      default:
        unknown_attribute();
    }
  });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) {
  return call(__func__, [&] { Preferences::create(handle); });
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return call(__func__, [&] { Preferences::destroy(handle); });
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t size) {
  return call(__func__, [&] {
    auto& [workspace, alignments] = Preferences::get(handle);
    switch (attribute) {
      case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
        return assign(workspace, value, size);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
        return assign(alignments[0], value, size);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
        return assign(alignments[1], value, size);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
        return assign(alignments[2], value, size);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
        return assign(alignments[3], value, size);
      default:
        unknown_attribute();
    }
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int requested,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* returned) {
  return call(__func__, [&] {
    context_of(handle);
    require(requested > 0 && results && returned, kInvalid, "there is no room for a result");
    *returned = 0;
    const Operation& operation = Operations::get(description);
    const Product product(operation, {a, b, c, d});
    Preference needs = Preferences::get(preference);
    for (int i = Product::kA; i <= Product::kD; ++i) {
      require(std::has_single_bit(needs.alignments[i]) &&
                  needs.alignments[i] >= size_of(product.matrices[i].element),
              kUnsupported, "an alignment is no power of two, or less than an element");
    }
    require(!refusing(), kUnsupported);
    needs.workspace = std::min(needs.workspace, kUsefulWorkspace);
    const Algorithm algorithm{Algorithm::kSeal, needs, operation.epilogue,
                              alignment_of(product.bias, kVectorBytes), product.stride_alignments};
    results[0] = {{}, needs.workspace, CUBLAS_STATUS_SUCCESS, 1, {}};
    std::memcpy(results[0].algo.data, &algorithm, sizeof algorithm);
    *returned = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* chosen,
                              void* workspace, size_t workspace_bytes, cudaStream_t stream) {
  return call(__func__, [&] {
    Context& context = context_of(handle);
    const Operation& operation = Operations::get(description);
    Product product(operation, {a_layout, b_layout, c_layout, d_layout});
    require(alpha && beta && a && b && d, kInvalid, "a pointer is null");
    const Element element = product.matrices[Product::kD].element;
    const double scale = read_scale(alpha, element), prior_scale = read_scale(beta, element);
    require(c || prior_scale == 0, kInvalid, "C is null, but beta is not 0");
    require(product.bias || operation.epilogue == CUBLASLT_EPILOGUE_DEFAULT, kInvalid,
            "the bias is null");
    require(c != d || Layouts::get(c_layout) == Layouts::get(d_layout), kInvalid,
            "C is D, but their layouts differ");
    require(a != d && b != d, kInvalid, "D is also a factor");
    const void* pointers[] = {a, b, c, d};
    for (int i = Product::kA; i <= Product::kD; ++i)
      product.matrices[i].address = reinterpret_cast<uint64_t>(pointers[i]);

    // With no algorithm, the library asks its heuristic under the default preference.
    Algorithm algorithm{Algorithm::kSeal, {}, operation.epilogue, 1, product.stride_alignments};
    if (chosen) std::memcpy(static_cast<void*>(&algorithm), chosen->data, sizeof algorithm);
    require(chosen || !refusing(), kUnsupported);
    check_algorithm(algorithm, operation, product);
    const size_t used = algorithm.needs.workspace;
    require(workspace_bytes >= used && (workspace || workspace_bytes == 0), kInvalid,
            "the workspace is too small");
    require(reinterpret_cast<uint64_t>(workspace) % kFullAlignment == 0, kInvalid,
            "the workspace is not aligned to 256 bytes");
    context.stream(stream).enqueue("cublasLtMatmul", [=, device = context.device] {
      use_workspace(device, workspace, used);
      product.run(device, scale, prior_scale);
    });
  });
}
