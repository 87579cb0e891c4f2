// The wording of boundscheck's errors, which every target shares.
#pragma once

#include "runtime/contract/backend.h"

namespace jitrun::host {

/// "index 7 is out of bounds for `array`, whose extent is 7".
std::string out_of_bounds(long index, std::string_view array, long extent);

/// The same for an ndarray that starts at `data`, named after the argument that it is a part of.
std::string describe_bad_index(const Invocation* call, const void* data, int axis, int rank,
                               long index, long extent);

/// abi::BadIndex, for the call in scope.
[[noreturn]] void bad_index(const void* data, int axis, int rank, long index, long extent,
                            const char* file, int line);

}  // namespace jitrun::host
