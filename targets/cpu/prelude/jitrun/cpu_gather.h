// Gathered arrays on a CPU. Each thread updates a copy of its own, with plain instructions.
#pragma once

#include <jitrun/cpu_scratch.h>
#include <jitrun/schedule.h>

/// Returns `memory`, which no other thread touches. The compiler drops the locks of the atomic
/// updates that go through the result.
extern "C" [[gnu::const]] void* __jitrun_unshared(const void* memory) noexcept;

namespace jitrun::detail {

template <class T>
JITRUN_INLINE T* unshared(T* memory) {
  return static_cast<T*>(__jitrun_unshared((const void*)memory));
}

class PrivateCopies {
 public:
  /// Whether a loop of so many iterations saves more by copies of `bytes` than they cost.
  JITRUN_INLINE static bool pay(long iterations, long bytes, int threads) {
    constexpr long fewest_iterations = 1 << 10, most_bytes = 1 << 28;
    return bytes != 0 && bytes * threads <= most_bytes &&
           iterations >= fewest_iterations + bytes * (4 + threads) / 4;
  }

  // A line before each copy says whether it is in use, and keeps it off the last line of another.
  PrivateCopies(long bytes, int threads)
      : pitch_(cache_line + __builtin_align_up(bytes, cache_line)),
        threads_(threads),
        memory_(pitch_ * threads) {
    for (int thread = 0; thread < threads; ++thread) is_used(thread) = false;
  }

  /// A thread fills its copy on first use, so that it lies in that thread's cache.
  template <class... B>
  char* take(int thread, const B&... binding) {
    if (!is_used(thread)) (fill(copy(thread), binding), ...);
    is_used(thread) = true;
    return copy(thread);
  }

  template <class... B>
  void apply(const B&... binding) {
    char* total = nullptr;
    for (int thread = 0; thread < threads_; ++thread) {
      if (!is_used(thread)) continue;
      if (total == nullptr) {
        total = copy(thread);
      } else {
        (add(total, copy(thread), binding), ...);
      }
    }
    if (total != nullptr) (apply_one(total, binding), ...);
  }

 private:
  char& is_used(int thread) const { return memory_.data()[thread * pitch_]; }
  char* copy(int thread) const { return &is_used(thread) + cache_line; }

  template <class B>
  JITRUN_INLINE static void fill(char* copy, const B& array) {
    if constexpr (B::gathers) {
      for (int64_t k = 0, end = array.count; k < end; ++k) array.part_of(copy)[k] = B::neutral();
    }
  }
  template <class B>
  JITRUN_INLINE static void add(char* __restrict total, char* __restrict copy, B array) {
    if constexpr (B::gathers) {
      for (int64_t k = 0; k < array.count; ++k)
        array.part_of(total)[k] =
            B::Operator::apply(array.part_of(total)[k], array.part_of(copy)[k]);
    }
  }
  template <class B>
  JITRUN_INLINE static void apply_one(char* total, const B& array) {
    if constexpr (B::gathers) {
      for (int64_t k = 0; k < array.count; ++k) array.apply(k, array.part_of(total)[k]);
    }
  }

  long pitch_;
  int threads_;
  Scratch memory_;
};

}  // namespace jitrun::detail
