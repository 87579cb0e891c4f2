// Threads that want the same code wait for one compile. Those that want other code go on.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <string>

#include "runtime/dispatch/probe.h"
#include "runtime/support/fork_guard.h"

namespace jitrun {

/// A mutex for each name.
class Turns {
  friend class Turn;

  std::mutex mutex_;
  std::condition_variable released_;
  std::set<std::string, std::less<>> taken_;
};

/// Holds one of them.
class Turn {
 public:
  Turn(Turns& turns, std::string_view name) : turns_(turns) {
    std::unique_lock lock(turns.mutex_);
    while (turns.taken_.contains(name)) {
      Probe::end_if_active();
      turns.released_.wait(lock);
    }
    name_ = turns.taken_.emplace(name).first;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(turns_.mutex_);
    turns_.taken_.erase(name_);
    turns_.released_.notify_all();
  }

 private:
  ForkGuard guard_;
  Turns& turns_;
  std::set<std::string, std::less<>>::iterator name_;
};

}  // namespace jitrun
