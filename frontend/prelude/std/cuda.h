// Accepted so that CUDA source compiles unchanged. Its device side is built in, and host code never
// runs.

#pragma once

// The driver's handles, which a kernel may be given.
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;
