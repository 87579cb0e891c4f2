// Makes NVIDIA's header of this name use our integer types.
//
// Under NVRTC it would declare a global uint64_t as unsigned long long, where the host has unsigned
// long. Under any other compiler it includes <stdint.h>.

#pragma once

#undef __CUDACC_RTC__
#include <crt/../cuda_awbarrier_helpers.h>  // Spelt so that it names NVIDIA's file, not this one.
#define __CUDACC_RTC__ 1
