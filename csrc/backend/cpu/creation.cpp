// Ranges and random numbers. The two float distributions are spelled out, since each standard
// library has its own algorithms and upstream's stream comes from those of libstdc++.
#include <cmath>
#include <numeric>

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"
#include "core/random.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

void arange(const Tensor& origin, const Tensor& step, int64_t first, const Tensor& result) {
  dispatch<int64_t, float, double>(result.dtype(), [&]<class T>() {
    using Exact = std::conditional_t<std::is_integral_v<T>, T, double>;
    parallel_for(result.numel(), 2 * kGrain, [&](int64_t begin, int64_t end) {
      const Exact start = *origin.data<Exact>(), distance = *step.data<Exact>();
      // Counting in 32 bits lets the conversion be vectorised.
      for (constexpr int64_t kRun = 1 << 20; begin < end; begin += kRun) {
        T* values = result.data<T>() + begin;
        const Exact base = first + begin;
        for (int i = 0, count = std::min(kRun, end - begin); i < count; ++i)
          values[i] = start + (base + i) * distance;
      }
    });
  });
}

// In [0, 1).
template <class T>
T canonical(Mersenne& engine) {
  // Halving first, with the lost bit kept sticky, rounds the same and avoids a branch that is
  // mispredicted every other time.
  const uint64_t bits = engine();
  const T value = static_cast<T>(static_cast<int64_t>((bits >> 1) | (bits & 1))) * T(0x1p-63);
  return std::min(value, 1 - std::numeric_limits<T>::epsilon() / 2);
}

template <class Fill>
void draw(Generator* generator, const Tensor& result, Fill fill) {
  dispatch<float, double>(result.dtype(), [&]<class T>() {
    generator->with_engine(
        [&](Mersenne& engine) { fill(engine, std::span(result.data<T>(), result.numel())); });
  });
}

void uniform(Generator* generator, double low, double high, const Tensor& result) {
  draw(generator, result, [=]<class T>(Mersenne& engine, std::span<T> values) {
    for (T& value : values) value = canonical<T>(engine) * (T(high) - T(low)) + T(low);
  });
}

// Marsaglia's polar method.
void normal(Generator* generator, double mean, double std, const Tensor& result) {
  draw(generator, result, [=]<class T>(Mersenne& engine, std::span<T> values) {
    for (size_t i = 0; i < values.size(); i += 2) {
      T x, y, square;
      do {
        x = 2 * canonical<T>(engine) - 1;
        y = 2 * canonical<T>(engine) - 1;
        square = x * x + y * y;
      } while (square > 1 || square == 0);
      const T scale = std::sqrt(-2 * std::log(square) / square);
      values[i] = y * scale * T(std) + T(mean);
      if (i + 1 < values.size()) values[i + 1] = x * scale * T(std) + T(mean);
    }
  });
}

void randint(Generator* generator, int64_t low, int64_t high, const Tensor& result) {
  generator->with_engine([&](Mersenne& engine) {
    std::uniform_int_distribution<int64_t> distribution(low, high - 1);
    std::generate_n(result.data<int64_t>(), result.numel(), [&] { return distribution(engine); });
  });
}

void randperm(Generator* generator, const Tensor& result) {
  int64_t *first = result.data<int64_t>(), *last = first + result.numel();
  std::iota(first, last, 0);
  generator->with_engine([&](Mersenne& engine) { std::shuffle(first, last, engine); });
}

void philox_key(Generator* generator, const Tensor& result) {
  *result.data<PhiloxKey>() = generator->next_philox_key();
}

PD_PROVIDE(CPU, philox_key);
PD_PROVIDE(CPU, arange);
PD_PROVIDE(CPU, uniform);
PD_PROVIDE(CPU, normal);
PD_PROVIDE(CPU, randint);
PD_PROVIDE(CPU, randperm);

}  // namespace
}  // namespace pd::cpu
