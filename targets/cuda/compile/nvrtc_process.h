// The jitrun-nvrtc processes: one for each compile under way, kept afterwards for the next.
#pragma once

#include <functional>

#include "runtime/contract/compiler.h"
#include "targets/cuda/nvrtc/protocol.h"

namespace jitrun::cuda {

/// Has the request's NVRTC compile the order that `write` makes for it. Throws Rejection if that
/// runs over a limit or crashes, and TargetError if NVRTC cannot be used.
nvrtc::Answer ask_nvrtc(const Request& request,
                        const std::function<nvrtc::Order(const nvrtc::Greeting&)>& write);

nvrtc::Greeting greet_nvrtc(const Request& request);

}  // namespace jitrun::cuda
