// What kernels use of <cublas_v2.h>, which is otherwise host code.
#pragma once

#ifdef __CUDACC__

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#endif
