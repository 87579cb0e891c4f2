// The probes of jitrun-bench, which need nothing but jitrun.
#pragma once

#include "bench/probes/harness.h"

namespace bench {

/// A call with one small array and a trivial body: its time, and its allocations.
Samples call_overhead(Arguments);
/// A loop over 1,000 elements, on `parallel` and on `cpu`.
Samples small_loop(Arguments);
/// `TARGET REFERENCE.so`: a loop over ten million elements, beside the same loop in C++.
Samples large_loop(Arguments arguments);
/// `TARGET`: a kernel never seen before, from its source to the end of its first call.
Samples new_function(Arguments arguments);
/// `TARGET`, or `global` for a `__global__` kernel: a compile with each standard header and
/// with none.
Samples headers(Arguments arguments);

}  // namespace bench
