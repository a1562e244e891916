#include "backend/cpu/simd/resample.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {

template <Isa, class T>
[[gnu::flatten]] void mix_runs(const T* inputs, const Tap* taps, const int64_t* starts,
                               int64_t count, int64_t length, T* outputs) {
  for (int64_t run = 0; run < count; ++run, outputs += length) {
    const Tap *begin = taps + starts[run], *end = taps + starts[run + 1];
    if (length == 1) {
      T sum = 0;
      for (const Tap* tap = begin; tap != end; ++tap) sum += inputs[tap->input] * T(tap->weight);
      *outputs = sum;
      continue;
    }
    for_each_vector<T>(length, [&](int64_t i, auto part) {
      Vector<T> sum{};
      for (const Tap* tap = begin; tap != end; ++tap) {
        sum += part.load(inputs + tap->input * length + i) * T(tap->weight);
      }
      part.store(outputs + i, sum);
    });
  }
}

PD_BUILD(mix_runs, float);
PD_BUILD(mix_runs, double);

}  // namespace pd::simd
