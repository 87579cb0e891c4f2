// NVRTC itself, opened at run time.
#pragma once

#include <atomic>

#include "targets/cuda/nvrtc/protocol.h"

namespace jitrun::cuda::nvrtc {

Greeting open_library(const std::string& path);

/// Holds `parsing` true while NVRTC is known to be parsing: before 12.8, that is never.
Answer compile(const Order& order, std::atomic<bool>& parsing);

}  // namespace jitrun::cuda::nvrtc
