#include "backend/cuda/device/creation.h"

#include "backend/cuda/map.h"
#include "backend/cuda/order.h"
#include "core/random.h"
#include "ops/sampling.h"

namespace pd::cuda {
namespace {

void arange(const Tensor& start, const Tensor& step, int64_t first, const Tensor& result) {
  launch(result.device(), {"creation", instance("arange", result.dtype(), start.dtype())},
         grid_for(result.numel()),
         RangeArguments{address(result), result.numel(), first, *start.data<int64_t>(),
                        *step.data<int64_t>()});
}

void draw(Generator* generator, const std::string& function, DrawArguments a,
          const Tensor& result) {
  const PhiloxKey key = generator->next_philox_key();
  a.result = address(result);
  a.count = result.numel();
  a.seed = key.seed;
  a.stream = key.stream;
  launch(result.device(), {"creation", function}, grid_for(a.count), a);
}

void uniform(Generator* generator, double low, double high, const Tensor& result) {
  draw(generator, instance("uniform", result.dtype()), {.origin = low, .spread = high - low},
       result);
}

void normal(Generator* generator, double mean, double std, const Tensor& result) {
  draw(generator, instance("normal", result.dtype()), {.origin = mean, .spread = std}, result);
}

void random_residues(Generator* generator, int64_t first, int64_t last, const Tensor& result) {
  const uint64_t origin = first;
  draw(generator, "integers", {.first = origin, .range = last - origin + 1}, result);
}

void randint(Generator* generator, int64_t low, int64_t high, const Tensor& result) {
  random_residues(generator, low, high - 1, result);
}

void randperm(Generator* generator, const Tensor& result) {
  random_residues(generator, INT64_MIN, INT64_MAX, result);
  argsort(result, false, result);
}

void philox_key(Generator* generator, const Tensor& result) {
  const PhiloxKey key = generator->next_philox_key();
  driver().cuMemcpyHtoDAsync_v2(address(result), &key, sizeof key,
                                Stream::current(result.device()).handle);
}

PD_PROVIDE(CUDA, arange);
PD_PROVIDE(CUDA, uniform);
PD_PROVIDE(CUDA, normal);
PD_PROVIDE(CUDA, random_residues);
PD_PROVIDE(CUDA, randint);
PD_PROVIDE(CUDA, randperm);
PD_PROVIDE(CUDA, philox_key);

}  // namespace
}  // namespace pd::cuda
