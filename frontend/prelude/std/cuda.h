// Accepted so that CUDA source compiles unchanged. Its device side is built in, and host code never
// runs.

#pragma once

#if defined(CUDART_VERSION) && !defined(CUDA_VERSION)
#define CUDA_VERSION CUDART_VERSION
#endif

// The driver's handles, which a kernel may be given.
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;
