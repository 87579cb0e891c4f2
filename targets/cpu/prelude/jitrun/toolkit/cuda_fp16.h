// __half and __half2.
#pragma once

#include <jitrun/half.h>

#define JITRUN_NARROW __half
#define JITRUN_PAIR __half2
#define JITRUN_PAIR_RAW __half2_raw
#define JITRUN_NAMED(before, after) before##half##after
#include <jitrun/device/narrow_extras.h>
#include <jitrun/device/narrow_pair.h>
#undef JITRUN_NARROW
#undef JITRUN_PAIR
#undef JITRUN_PAIR_RAW
#undef JITRUN_NAMED

using nv_half = __half;
using __nv_half = __half;
using half2 = __half2;
using nv_half2 = __half2;
using __nv_half2 = __half2;

JITRUN_INTRINSIC __half2 __half2half2(__half x) { return {x, x}; }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
