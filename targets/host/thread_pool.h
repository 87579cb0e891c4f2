// The process's worker threads. They start on first need, and anew in a forked child.
#pragma once

#include <functional>

namespace jitrun::host {

inline constexpr int most_threads = 1024;

/// Calls task(0) here, and task(k) for 0 < k < threads on each worker that is free and turns up
/// before task(0) returns. So each call must be ready to do all the work. Returns when all have.
/// `task` must not throw.
void run_on_threads(int threads, const std::function<void(int)>& task);

}  // namespace jitrun::host
