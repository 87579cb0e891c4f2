// Keeps bad source from taking the host down while it compiles, without any signal handler.
//
// The compiler runs on a thread with a very large stack. Code that finds it cannot go on, and
// cannot unwind either because LLVM's frames are below it, jumps out of them. That frees the thread
// and its stack, but not what those frames had allocated.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/contract/diagnostic.h"

namespace jitrun::frontend {

/// Runs `work` on such a thread and passes on what it throws. An abandoned one throws Rejection.
void run_isolated(const Diagnostic& anchor, const std::function<void()>& work);

/// From within run_isolated() only.
[[noreturn]] void abandon(std::string reason);
/// Why the compile should end, if it has run too long.
std::optional<std::string> overdue();
/// Abandons the compile if it has recursed too deeply or run too long. Cheap enough to call often.
void check_limits();

}  // namespace jitrun::frontend
