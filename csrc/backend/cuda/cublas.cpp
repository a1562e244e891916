// cuBLASLt is column-major, so it is asked for the transposed result: b' a'.
#include "backend/cuda/cublas.h"

#include <bit>

#include "backend/cuda/memory.h"
#include "backend/cuda/plan_cache.h"

namespace pd::cuda {
namespace {

constexpr uint64_t kMostBlasWorkspace = 32 << 20;

// The library tells no alignments above 256 bytes apart.
uint32_t alignment_of(uint64_t address) { return 1 << std::countr_zero(address | 256); }

// A matrix as a column-major library sees its memory.
struct Stored {
  explicit Stored(const Matrices& x)
      : is_row_major(x.column_stride == 1 && x.row_stride >= x.columns),
        rows(is_row_major ? x.columns : x.rows),
        columns(is_row_major ? x.rows : x.columns),
        leading(is_row_major ? x.row_stride : x.column_stride),
        batch_stride(x.batch_stride),
        data(x.data) {}

  // Of every column of every matrix, in bytes.
  uint32_t alignment(DType dtype) const {
    return alignment_of(reinterpret_cast<uintptr_t>(data) |
                        (leading | batch_stride) * size_of(dtype));
  }

  bool is_row_major;
  int64_t rows, columns, leading, batch_stride;
  const void* data;
};

struct ProductPlan {
  Descriptor operation, layouts[3];
  BlasHeuristic choice;
};

template <class T>
void set(const Function<Handle, int, const void*, size_t>& setter, const Descriptor& target,
         int attribute, T value) {
  setter(target.get(), attribute, &value, sizeof value);
}

int blas_type(DType dtype) {
  if (size_of(dtype) == 2) return dtype == DType::Float16 ? CUDA_R_16F : CUDA_R_16BF;
  return dtype == DType::Float32 ? CUDA_R_32F : CUDA_R_64F;
}

std::optional<ProductPlan> plan_product(Handle handle, const Stored (&matrices)[3], int32_t batch,
                                        const void* bias, DType dtype, int compute) {
  const Blas& api = blas();
  ProductPlan plan{make_descriptor(api.cublasLtMatmulDescCreate, api.cublasLtMatmulDescDestroy,
                                   compute, blas_type(widened(dtype)))};
  const auto configure = [&](int attribute, auto value) {
    set(api.cublasLtMatmulDescSetAttribute, plan.operation, attribute, value);
  };
  configure(CUBLASLT_MATMUL_DESC_TRANSA, matrices[0].is_row_major ? CUBLAS_OP_N : CUBLAS_OP_T);
  configure(CUBLASLT_MATMUL_DESC_TRANSB, matrices[1].is_row_major ? CUBLAS_OP_N : CUBLAS_OP_T);
  if (bias) {
    configure(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    configure(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  }
  for (int i = 0; i < 3; ++i) {
    const Stored& x = matrices[i];
    const Descriptor& layout = plan.layouts[i] =
        make_descriptor(api.cublasLtMatrixLayoutCreate, api.cublasLtMatrixLayoutDestroy,
                        blas_type(dtype), x.rows, x.columns, x.leading);
    if (batch == 1) continue;
    set(api.cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
    set(api.cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
        x.batch_stride);
  }

  const Descriptor wishes =
      make_descriptor(api.cublasLtMatmulPreferenceCreate, api.cublasLtMatmulPreferenceDestroy);
  const auto wish = [&](int attribute, auto value) {
    set(api.cublasLtMatmulPreferenceSetAttribute, wishes, attribute, value);
  };
  wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMostBlasWorkspace);
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, matrices[0].alignment(dtype));
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, matrices[1].alignment(dtype));
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, matrices[2].alignment(dtype));
  wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, matrices[2].alignment(dtype));
  int found = 0;
  const auto& [first, second, result] = plan.layouts;
  const int status = api.cublasLtMatmulAlgoGetHeuristic.attempt(
      handle, plan.operation.get(), first.get(), second.get(), result.get(), result.get(),
      wishes.get(), 1, &plan.choice, &found);
  return status == 0 && found > 0 && plan.choice.state == 0 ? std::optional(plan) : std::nullopt;
}

}  // namespace

bool multiply_by_cublas(const MatmulArguments& product, int64_t batch, const void* bias,
                        DType dtype, Device device) {
  const int64_t rows = product.a.rows, columns = product.b.columns;
  if (!is_float(dtype) || std::max({batch, rows, columns, product.a.columns}) > INT32_MAX)
    return false;
  const Stored matrices[] = {
      Stored(product.b), Stored(product.a),
      Stored({product.result, rows, columns, batch > 1 ? rows * columns : 0, columns, 1})};
  const int compute = dtype == DType::Float64 ? CUBLAS_COMPUTE_64F
                      : dtype == DType::Float32 && options.matmul_tf32
                          ? CUBLAS_COMPUTE_32F_FAST_TF32
                          : CUBLAS_COMPUTE_32F;
  PlanCache<ProductPlan>::Key key{blas_type(dtype), compute, batch,
                                  bias ? alignment_of(reinterpret_cast<uintptr_t>(bias)) : 0};
  for (const Stored& x : matrices) {
    key.insert(key.end(),
               {x.is_row_major, x.rows, x.columns, x.leading, x.batch_stride, x.alignment(dtype)});
  }

  const Stream stream = Stream::current(device);
  auto& cache = for_gpu<PlanCache<ProductPlan>>(device);
  const std::lock_guard lock(cache.mutex);
  if (!cache.handle) blas().cublasLtCreate(&cache.handle);
  const std::optional<ProductPlan>& plan = cache.find(
      key, [&] { return plan_product(cache.handle, matrices, batch, bias, dtype, compute); });
  if (!plan) return false;
  if (bias) {
    set(blas().cublasLtMatmulDescSetAttribute, plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
        bias);
  }
  const size_t bytes = plan->choice.workspaceSize;
  const Tensor workspace = bytes ? scratch(bytes, device) : Tensor();
  const Blend blend(dtype == DType::Float64, product.adds);
  const auto& [first, second, result] = plan->layouts;
  blas().cublasLtMatmul(cache.handle, plan->operation.get(), blend.alpha(), product.b.data,
                        first.get(), product.a.data, second.get(), blend.beta(), product.result,
                        result.get(), product.result, result.get(), plan->choice.algo,
                        address(workspace), bytes, stream.handle);
  return true;
}

}  // namespace pd::cuda
