#include "backend/cuda/matmul.h"

#include "backend/cuda/cublas.h"
#include "backend/cuda/map.h"
#include "ops/kernels.h"

namespace pd::cuda {
namespace {

// The one stride that steps through these axes of `x`, if there is one.
std::optional<int64_t> single_stride(const Tensor& x, int axes) {
  const std::optional<Walk> walk = walk_over(x.shape().first(axes), x.strides().first(axes));
  return walk && walk->rank == 1 && walk->strides[0] >= 0 ? std::optional(walk->strides[0])
                                                          : std::nullopt;
}

// An operand as a batch of matrices that cuBLASLt can read, copied if need be.
struct Factor {
  // With `stacks`, the batch becomes the rows of one matrix.
  Factor(const Tensor& x, bool stacks) : tensor(x) {
    if (describe_matrices(stacks)) return;
    tensor = dense_copy(x);
    describe_matrices(stacks);
  }

  bool describe_matrices(bool stacks) {
    const int leading = tensor.ndim() - (stacks ? 1 : 2);
    const std::optional<int64_t> step = single_stride(tensor, leading);
    const int64_t rows = stacks ? tensor.shape().first(leading).product() : tensor.size(-2);
    const int64_t columns = tensor.size(-1);
    int64_t down = stacks ? step.value_or(0) : tensor.stride(-2), across = tensor.stride(-1);
    // The stride of an axis of size 1 means nothing, but the library checks it.
    if (columns == 1) across = down == 1 ? rows : 1;
    if (rows == 1) down = across == 1 ? columns : 1;
    matrices = {address(tensor), rows, columns, stacks ? 0 : step.value_or(0), down, across};
    return step && ((across == 1 && down >= columns) || (down == 1 && across >= rows));
  }

  Tensor tensor;
  Matrices matrices;
};

void matmul(const Tensor& a, const Tensor& b, const Tensor& bias, const Epilogue& epilogue,
            const Tensor& result) {
  multiply(a, b, bias, false, result);
  finish(result, {}, epilogue, result.size(-1), result);
}

PD_PROVIDE(CUDA, matmul);

}  // namespace

void multiply(const Tensor& a, const Tensor& b, const Tensor& bias, bool adds,
              const Tensor& result) {
  if (result.numel() == 0) return;
  const Device device = result.device();
  const DType dtype = result.dtype();
  const Factor left(a, b.ndim() == 2), right(b, false);
  const MatmulArguments product{left.matrices, right.matrices, address(result), adds};
  const int64_t rows = product.a.rows, columns = product.b.columns;
  const int64_t batch = result.numel() / (rows * columns);
  const auto by_cublas = [&](const void* added) {
    return a.size(-1) > 0 && multiply_by_cublas(product, batch, added, dtype, device);
  };
  const bool fuses_bias = bias && batch == 1 && is_aligned(bias.bytes(), dtype, 16);
  if (fuses_bias && by_cublas(address(bias))) return;
  if (!by_cublas(nullptr)) {
    launch(device, {"matmul", instance("matmul", dtype)},
           {batch * ceil_div(rows, kTile) * ceil_div(columns, kTile)}, product);
  }
  finish(result, bias, {}, columns, result);
}

}  // namespace pd::cuda
