#include "backend/cpu/simd/optimizer.h"

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"
#include "fused/kernels.h"
#include "fused/update_math.h"

namespace pd::cpu {
namespace {

// Deals the elements of all the parameters out to the threads, as if they were one tensor.
void optimizer_step(UpdateRule rule, TensorSpan tensors, std::span<const UpdateFactors> factors,
                    const Tensor& veto, TensorSpan scalars) {
  const size_t count = factors.size();
  if (count == 0 || (veto && *veto.data<bool>())) return;
  const size_t arity = tensors.size() / count;
  std::vector<int64_t> starts{0};
  for (size_t i = 0; i < count; ++i) starts.push_back(starts.back() + tensors[i * arity].numel());
  parallel_for(starts.back(), kGrain, [&](int64_t begin, int64_t end) {
    size_t i = std::ranges::upper_bound(starts, begin) - starts.begin() - 1;
    for (; i < count && starts[i] < end; ++i) {
      const int64_t first = std::max(begin, starts[i]), last = std::min(end, starts[i + 1]);
      dispatch<float, double>(tensors[i * arity].dtype(), [&]<class T>() {
        T* arrays[kMaxUpdateArity] = {};
        for (size_t j = 0; j < arity; ++j) {
          arrays[j] = tensors[i * arity + j].data<T>() + (first - starts[i]);
        }
        UpdateFactors own = factors[i];
        if (!scalars.empty()) {
          PD_ISA::math::allow_for(rule, *scalars[2 * i].data<T>(), *scalars[2 * i + 1].data<T>(),
                                  own);
        }
        if (first < last) PD_SIMD(update, T)(rule, own, arrays, last - first);
      });
    }
  });
}

PD_PROVIDE(CPU, optimizer_step);

}  // namespace
}  // namespace pd::cpu
