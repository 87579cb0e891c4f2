// 8-bit floats, which the CPU targets lack. Source may count on the headers that this one brings.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct JITRUN_LACKS("8-bit floats") __nv_fp8_e4m3 {};
struct JITRUN_LACKS("8-bit floats") __nv_fp8_e5m2 {};
