// The memory of the arrays that kernels make on the CPU.
#pragma once

#include <jitrun/array.hpp>

#include "runtime/contract/abi.h"

namespace jitrun::cpu {

// abi::Services::allocate and abi::Services::release.
abi::Buffer* allocate_buffer(long bytes) noexcept;
void release_buffer(abi::Buffer* buffer) noexcept;

/// See jitrun::Adopt.
Array adopt_buffer(const View& view, abi::Buffer* buffer);

}  // namespace jitrun::cpu
