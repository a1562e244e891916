// With only a few vectors on one side, a product is bound by reading the matrix on the other, and
// packing that matrix would read it twice.
#pragma once

#include "backend/cpu/gemm.h"

namespace pd::cpu {

// Whether a product is better done without packing.
bool is_thin(int64_t rows, int64_t columns, int64_t depth);

// False, with nothing done, if the product is not of that kind.
template <class T>
bool multiply_if_thin(const Left<T>& a, const Right<T>& b, const Product<T>& c);

}  // namespace pd::cpu
