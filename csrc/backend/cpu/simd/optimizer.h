#pragma once

#include "backend/cpu/simd/isa.h"
#include "fused/update_rule.h"

namespace pd::simd {

// `arrays` holds the parameter, its gradient and then the rule's state.
template <Isa, class T>
void update(UpdateRule rule, const UpdateFactors& factors, T* const* arrays, int64_t count);

}  // namespace pd::simd
