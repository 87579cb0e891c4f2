// float4 and its kin, with make_float4. A `__global__` kernel has them with no #include.
#pragma once

#include <jitrun/vectors.h>
