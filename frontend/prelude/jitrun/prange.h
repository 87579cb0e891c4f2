// prange: a range of integers whose iterations are independent.
#pragma once

#include <jitrun/base.h>
#include <jitrun/fail.h>

namespace jitrun::detail {

/// How many steps from `from` stay short of `to`, for from < to. Exact over all 64 bits.
inline int64_t steps_between(uint64_t from, uint64_t to, uint64_t step) {
  return static_cast<int64_t>((to - from - 1) / step + 1);
}

}  // namespace jitrun::detail

// The compiler rewrites the loops that it spreads. Iterating serves those within an iteration.
class prange {
 public:
  JITRUN_INLINE explicit prange(int64_t end) : first_(0), step_(1), size_(end > 0 ? end : 0) {}
  JITRUN_INLINE prange(int64_t begin, int64_t end)
      : first_(begin), step_(1), size_(begin < end ? end - begin : 0) {}
  prange(int64_t begin, int64_t end, int64_t step, const char* file = __builtin_FILE(),
         int line = __builtin_LINE())
      : first_(begin), step_(step), size_(0) {
    using jitrun::detail::steps_between;
    if (step == 0) jitrun::detail::fail("the step of a prange is 0", file, line);
    if (step > 0 && begin < end) size_ = steps_between(begin, end, step);
    if (step < 0 && end < begin) size_ = steps_between(end, begin, -static_cast<uint64_t>(step));
  }

  struct Iterator {
    int64_t first, step, taken;

    int64_t operator*() const { return first + taken * step; }
    void operator++() { ++taken; }
    bool operator!=(const Iterator& other) const { return taken < other.taken; }
  };

  Iterator begin() const { return {first_, step_, 0}; }
  JITRUN_INLINE Iterator end() const { return {first_, step_, size_}; }

 private:
  int64_t first_, step_, size_;
};
