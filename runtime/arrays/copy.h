// Checked copies between any two views.
#pragma once

#include <jitrun/stream.hpp>
#include <jitrun/view.hpp>

namespace jitrun {

/// Copies in order on `stream` or, with none, after all queued GPU work and before returning.
void copy_elements(const View& source, const View& destination, const Stream* stream);

}  // namespace jitrun
