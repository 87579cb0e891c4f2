// Elapsed time.
#pragma once

#include <chrono>

namespace jitrun {

class Stopwatch {
 public:
  double nanoseconds() const {
    return std::chrono::duration<double, std::nano>(Clock::now() - start_).count();
  }
  double milliseconds() const { return nanoseconds() / 1e6; }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace jitrun
