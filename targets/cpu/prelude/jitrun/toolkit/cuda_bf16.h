// __nv_bfloat16, the upper half of a float, and __nv_bfloat162. As in CUDA, __half comes with them.
#pragma once

#include <cuda_fp16.h>
#include <jitrun/bfloat16.h>

#define JITRUN_NARROW __nv_bfloat16
#define JITRUN_NARROW_RAW __nv_bfloat16_raw
#define JITRUN_NARROW_FORMAT jitrun::detail::BFloat16
#define JITRUN_PAIR __nv_bfloat162
#define JITRUN_PAIR_RAW __nv_bfloat162_raw
#define JITRUN_NAMED(before, after) before##bfloat16##after
#include <jitrun/narrow.h>

#include <jitrun/device/narrow_extras.h>
#include <jitrun/device/narrow_pair.h>
#undef JITRUN_NARROW
#undef JITRUN_NARROW_RAW
#undef JITRUN_NARROW_FORMAT
#undef JITRUN_PAIR
#undef JITRUN_PAIR_RAW
#undef JITRUN_NAMED

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

JITRUN_INTRINSIC __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
