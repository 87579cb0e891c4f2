// Memory that a schedule works in, for as long as its loop runs.
#pragma once

#include <jitrun/prelude.h>

namespace jitrun::detail {

inline constexpr long cache_line = 64;

class Scratch {
 public:
  explicit Scratch(long bytes) : memory_(malloc(bytes + cache_line)) {
    if (memory_ == nullptr) fail("no memory is left for a parallel loop to work in", "", 0);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { free(memory_); }

  /// It starts a cache line.
  JITRUN_INLINE char* data() const {
    return __builtin_align_up(static_cast<char*>(memory_), cache_line);
  }

 private:
  void* memory_;
};

}  // namespace jitrun::detail
