// What kernels use of <cufft.h>, which is otherwise host code.
#pragma once

#ifdef __CUDACC__

#include <cuComplex.h>

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#endif
