// Keeps fork() out of the middle of our work.
//
// A child has only the thread that forked, so a lock that another thread held would stay locked
// for ever, ours and LLVM's alike. Every lock is therefore taken within a ForkGuard, and fork()
// waits until there is none. Running a kernel takes no lock, so fork() does not wait for that.
#pragma once

namespace jitrun {

/// Guards may nest, and any number of threads may hold them.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

}  // namespace jitrun
