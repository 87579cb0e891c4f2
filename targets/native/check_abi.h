// What code compiled with boundscheck asks of the runtime, on every target.
#pragma once

namespace jitrun::abi {

/// Ends the call with a KernelError about an ndarray's index.
using BadIndex = void (*)(const void* data, int axis, int rank, long index, long extent,
                          const char* file, int line);
/// A variable of that type, which the loader sets.
inline constexpr char bad_index_symbol[] = "jitrun_bad_index";

}  // namespace jitrun::abi
