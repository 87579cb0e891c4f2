// What a `__global__` kernel has on the CPU with no #include, over the primitives of grid.h.
//
// Each process parses this at its first compile. What few kernels need belongs in ../toolkit, or in
// <jitrun/intrinsics/...>, whose headers come with the source that names their functions.
#pragma once

#include <jitrun/device/block.h>
#include <jitrun/device/memory.h>
#include <jitrun/device/system.h>
#include <jitrun/device/unsupported.h>
#include <jitrun/device/warp.h>
