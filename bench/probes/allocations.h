// Counts the process's allocations, by replacing operator new.
#pragma once

#include <cstdint>
#include <functional>

namespace bench {

/// How often any thread called operator new while `work` ran.
std::int64_t allocations_during(const std::function<void()>& work);

}  // namespace bench
