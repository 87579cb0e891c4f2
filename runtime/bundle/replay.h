// Does again what a record says was done, compiling and never running.
#pragma once

#include "runtime/bundle/record.h"
#include "runtime/dispatch/runtime_impl.h"

namespace jitrun::bundle {

/// Registers the source, and makes its calls on the targets that `is_wanted` accepts.
void replay(const RecordedSource& source, const std::shared_ptr<Access::RuntimeImpl>& runtime,
            const std::function<bool(Target)>& is_wanted);

}  // namespace jitrun::bundle
