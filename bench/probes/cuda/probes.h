// The probes of jitrun-bench-cuda, which links the driver and NVRTC to compare against them.
#pragma once

#include "bench/probes/harness.h"

namespace bench {

/// The host's time to queue a kernel: a checked launch, and cuLaunchKernel.
Samples launch_overhead(Arguments);
/// Compiling a new `__global__` kernel: with jitrun, and with NVRTC alone.
Samples new_kernel(Arguments);
/// `float32` or `float64`: the bandwidth of `a[i] += 1` over 2 GiB, and of a copy.
Samples increment_bandwidth(Arguments arguments);
/// The same for a matrix of float32, in a nest of two loops.
Samples nest_bandwidth(Arguments);
/// The bandwidth of a `prange` sum over 2 GiB of doubles.
Samples sum_bandwidth(Arguments);
/// A loop over ten million doubles in a std::vector, with the copies there and back.
Samples host_loop(Arguments);

}  // namespace bench
