#include "backend/cpu/simd/isa.h"

#include <cstdlib>
#include <cstring>

namespace pd::simd {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

Isa best_supported() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return Isa::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Isa::avx2;
#endif
  return Isa::baseline;
}

Isa choose() {
  const Isa best = best_supported();
  const char* limit = std::getenv("PADDLE_MAX_ISA");
  for (int isa = 0; limit && isa < static_cast<int>(best); ++isa) {
    if (std::strcmp(limit, kNames[isa]) == 0) return static_cast<Isa>(isa);
  }
  return best;
}

}  // namespace

const Isa active_isa = choose();

const char* active_isa_name() {
#ifdef __aarch64__
  return "neon";
#else
  return kNames[static_cast<int>(active_isa)];
#endif
}

}  // namespace pd::simd
