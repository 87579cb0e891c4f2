// The result of a function that returns arrays, as the compiled code leaves it.
#pragma once

#include <functional>

#include "runtime/contract/backend.h"

namespace jitrun {

/// Makes an Array of a view, and takes over one reference to the buffer that it lies in.
using Adopt = std::function<Array(const View& view, abi::Buffer* buffer)>;

/// Fills in the invocation's Result, from the `bytes` of EntryPoint::returned.
void take_returned(const Invocation& invocation, const std::byte* bytes, const Adopt& adopt);

}  // namespace jitrun
