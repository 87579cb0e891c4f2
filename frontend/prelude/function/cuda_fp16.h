// For jit functions, whose host half Clang compiles, our own __half stands in for NVIDIA's.
#pragma once

#include <jitrun/half.h>
