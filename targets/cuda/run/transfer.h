// Moves array elements between the host and a GPU. Everything here needs a Device::Scope.
#pragma once

#include "targets/cuda/run/device.h"

namespace jitrun::cuda {

/// Copies the elements of a host view, in C order, to consecutive GPU memory, in order on `stream`.
/// Unless the view is pinned, it is free again on return.
void upload(Device& device, const View& host, void* packed, StreamHandle stream);
/// The reverse. Unless the view is pinned, it is filled on return.
void download(Device& device, const void* packed, const View& host, StreamHandle stream);

/// Between any two views of one type and size, of which at least one is on a GPU.
void copy_views(Device& device, const View& source, const View& destination, StreamHandle stream);

}  // namespace jitrun::cuda
