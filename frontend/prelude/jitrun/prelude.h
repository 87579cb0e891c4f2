// Everything that a kernel has with no #include.
#pragma once

#include <jitrun/base.h>
#include <jitrun/fault.h>
#include <jitrun/ndarray.h>
#include <jitrun/prange.h>
