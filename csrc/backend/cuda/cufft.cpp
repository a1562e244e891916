#include "backend/cuda/cufft.h"

#include "backend/cuda/map.h"
#include "backend/cuda/plan_cache.h"
#include "backend/cuda/transfer.h"
#include "core/launch.h"
#include "ops/operand.h"
#include "ops/view.h"

namespace pd::cuda {
namespace {

struct FourierPlan {
  std::shared_ptr<int> handle;
  size_t workspace_bytes = 0;
};

// Each plan holds memory on the GPU that our pool cannot reclaim.
using FourierPlans = PlanCache<FourierPlan, 64>;

int fourier_type(DType dtype) {
  const bool is_double = real_dtype(dtype) == DType::Float64;
  if (is_complex(dtype)) return is_double ? CUDA_C_64F : CUDA_C_32F;
  return is_double ? CUDA_R_64F : CUDA_R_32F;
}

std::optional<FourierPlan> plan_transform(const Tensor& x, long long length, const Tensor& result) {
  const Fourier& api = *fourier();
  int handle;
  if (api.cufftCreate.attempt(&handle) != 0) return std::nullopt;
  FourierPlan plan{{new int(handle), [&api](int* held) {
                      api.cufftDestroy.attempt(*held);
                      delete held;
                    }}};
  api.cufftSetAutoAllocation(handle, false);
  const int status = api.cufftXtMakePlanMany.attempt(
      handle, 1, &length, nullptr, 1, x.size(-1), fourier_type(x.dtype()), nullptr, 1,
      result.size(-1), fourier_type(result.dtype()), x.numel() / x.size(-1), &plan.workspace_bytes,
      fourier_type(complex_dtype(x.dtype())));
  return status == 0 ? std::optional(plan) : std::nullopt;
}

bool execute_transform(const Tensor& x, int64_t length, bool is_inverse, const Tensor& result) {
  const Stream stream = Stream::current(x.device());
  auto& cache = for_gpu<FourierPlans>(x.device());
  const std::lock_guard lock(cache.mutex);
  const FourierPlans::Key key{fourier_type(x.dtype()), fourier_type(result.dtype()), length,
                              x.numel()};
  const std::optional<FourierPlan>& plan =
      cache.find(key, [&] { return plan_transform(x, length, result); });
  if (!plan) {
    cache.plans.erase(key);  // It may only have been short of memory.
    return false;
  }
  const Tensor workspace = scratch(std::max<size_t>(plan->workspace_bytes, 1), x.device());
  fourier()->cufftSetStream(*plan->handle, stream.handle);
  fourier()->cufftSetWorkArea(*plan->handle, address(workspace));
  fourier()->cufftXtExec(*plan->handle, address(x), address(result),
                         is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD);
  return true;
}

// Left to themselves, these would spoil the whole result. A real signal has none.
void drop_imaginary_ends(const Tensor& half, int64_t length) {
  const Tensor parts = parts_of(half);
  const Geometry imaginary = selected(parts.geometry(), half.ndim(), 1);
  const int64_t step = length % 2 == 0 ? length / 2 : length;
  const Tensor ends = parts.alias(sliced(imaginary, half.ndim() - 1, {.step = step}));
  copy_within(Operand(0.0), ends);
}

}  // namespace

Tensor transform_by_cufft(const Tensor& x, int64_t length, DType dtype, bool is_inverse,
                          double scale) {
  const auto size_for = [=](DType own, DType other) {
    return is_complex(own) && !is_complex(other) ? length / 2 + 1 : length;
  };
  PD_CHECK(x.device().is_gpu() && x.ndim() > 0 && x.numel() > 0 && length > 0 &&
               x.size(-1) == size_for(x.dtype(), dtype) && size_of(real_dtype(dtype)) >= 4 &&
               real_dtype(x.dtype()) == real_dtype(dtype) &&
               (is_complex(x.dtype()) || is_complex(dtype)),
           "a ", x.dtype(), " tensor of shape ", x.shape(), " on ", x.device(), " has no ", dtype,
           " transform of ", length, " points.");
  if (launch_sink) return {};
  if (fourier()) {
    // The library wants aligned rows, and writes over a half spectrum.
    const Tensor source = dense_copy(x);
    if (!is_complex(dtype)) drop_imaginary_ends(source, length);
    Tensor result =
        Tensor::empty(x.shape().with(x.ndim() - 1, size_for(dtype, x.dtype())), dtype, x.device());
    if (execute_transform(source, length, is_inverse, result)) {
      const Tensor values = is_complex(dtype) ? parts_of(result) : result;
      if (scale != 1) {
        apply_chain({{Functor::multiply, {0, 1}}}, values.dtype(), Tensors{values, Operand(scale)},
                    values);
      }
      return result;
    }
  }
  note_host_kernel("fft");
  return {};
}

}  // namespace pd::cuda
