// For jit functions, whose host half Clang compiles, our own __nv_bfloat16 stands in for NVIDIA's.
#pragma once

#include <jitrun/bfloat16.h>
#include <jitrun/half.h>

#define JITRUN_NARROW __nv_bfloat16
#define JITRUN_NARROW_RAW __nv_bfloat16_raw
#define JITRUN_NARROW_FORMAT jitrun::detail::BFloat16
#define JITRUN_NAMED(before, after) before##bfloat16##after
#include <jitrun/narrow.h>
#undef JITRUN_NARROW
#undef JITRUN_NARROW_RAW
#undef JITRUN_NARROW_FORMAT
#undef JITRUN_NAMED

using nv_bfloat16 = __nv_bfloat16;
