// The process's worker threads. They start on first need, and anew in a forked child.
#pragma once

#include <functional>

namespace jitrun::host {

inline constexpr int most_threads = 1024;

/// Calls task(0) on this thread, and task(k), for 0 < k < threads, on each free worker that wakes
/// before task(0) returns. No worker may do so, so task(0) must be able to do all the work. Returns
/// once every call that started has ended. `task` must not throw.
void run_on_threads(int threads, const std::function<void(int)>& task);

}  // namespace jitrun::host
