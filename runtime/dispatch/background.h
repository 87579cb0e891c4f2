// The threads that compile for Function::compile_async.
#pragma once

#include <jitrun/result.hpp>

#include <functional>
#include <future>
#include <stop_token>

namespace jitrun {

/// Queues `compile`. If a stop request, the process's exit or a fork comes before its turn, the
/// future holds Cancelled. An exit waits for the compiles that have started.
std::future<Cache> in_background(const std::string& entry, std::function<Cache()> compile,
                                 const std::stop_token& stop);

}  // namespace jitrun
