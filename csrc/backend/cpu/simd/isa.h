// The .cpp files in this folder are compiled once for each instruction set. Each defines function
// templates over `Isa`, builds them for its own with PD_BUILD, and is called through PD_SIMD.
//
// They hold serial loops over raw pointers and nothing else. An inline function from elsewhere,
// a standard container's for one, could be emitted with AVX-512 in it and then be picked by the
// linker for everybody.
#pragma once

#include <cstdint>

namespace pd::simd {

// On Arm, the baseline is NEON.
enum class Isa { baseline, avx2, avx512 };

// The best that the processor has, unless PADDLE_MAX_ISA names a lower one.
extern const Isa active_isa;
const char* active_isa_name();

}  // namespace pd::simd

#define PD_FOR_ISA(isa, function, ...) \
  ::pd::simd::function<::pd::simd::Isa::isa __VA_OPT__(, ) __VA_ARGS__>

#define PD_BUILD(function, ...)                                       \
  template decltype(function<Isa::PD_ISA __VA_OPT__(, ) __VA_ARGS__>) \
      function<Isa::PD_ISA __VA_OPT__(, ) __VA_ARGS__>

#ifdef __x86_64__
#define PD_SIMD(...)                                                                    \
  (::pd::simd::active_isa == ::pd::simd::Isa::avx512 ? &PD_FOR_ISA(avx512, __VA_ARGS__) \
   : ::pd::simd::active_isa == ::pd::simd::Isa::avx2 ? &PD_FOR_ISA(avx2, __VA_ARGS__)   \
                                                     : &PD_FOR_ISA(baseline, __VA_ARGS__))
#else
#define PD_SIMD(...) (&PD_FOR_ISA(baseline, __VA_ARGS__))
#endif
