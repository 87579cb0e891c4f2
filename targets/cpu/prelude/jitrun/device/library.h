// What a `__global__` kernel has on the CPU with no #include, over the primitives of grid.h.
//
// Each process parses this at its first compile. What few kernels need belongs in ../toolkit.
#pragma once

#include <jitrun/device/block.h>
