// cuBLAS only mentions the 16-bit types, whose headers need a further wheel. These are their
// guards.
#pragma once

#define __CUDA_FP16_H__
#define __CUDA_BF16_H__
struct __half;
struct __nv_bfloat16;
