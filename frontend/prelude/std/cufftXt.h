// What kernels use of <cufftXt.h>, which is otherwise host code.
#pragma once

#ifdef __CUDACC__

#include <cufft.h>

#define JITRUN_FFT_CALLBACKS(letter, Element)                                 \
  using cufftCallbackLoad##letter = Element (*)(void*, size_t, void*, void*); \
  using cufftCallbackStore##letter = void (*)(void*, size_t, Element, void*, void*);

JITRUN_FFT_CALLBACKS(C, cufftComplex)
JITRUN_FFT_CALLBACKS(Z, cufftDoubleComplex)
JITRUN_FFT_CALLBACKS(R, cufftReal)
JITRUN_FFT_CALLBACKS(D, cufftDoubleReal)

#undef JITRUN_FFT_CALLBACKS

#endif
