// The part of the standard library that a kernel has with no #include.
//
// Clang and NVRTC both read these headers, with no system headers behind them. NVRTC has much of
// this built in, so each header adds what NVRTC lacks and gives Clang the same overloads: a call
// has one type on every target. Macros expand to text that both compilers accept, because source
// preprocessed by one may be compiled by the other.
//
// Every compile parses all of this. What few kernels need belongs in std/.

#pragma once

#include <jitrun/annotations.h>
#include <jitrun/atomic.h>
#include <jitrun/classify.h>
#include <jitrun/integers.h>
#include <jitrun/language.h>
#include <jitrun/libc.h>
#include <jitrun/math.h>
#include <jitrun/minmax.h>
