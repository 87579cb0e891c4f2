// A parallel loop as the host half passes it to the device half.
#pragma once

#include <jitrun/loop.h>

namespace jitrun::detail {

template <bool Streams, class Space, class Body, class... B>
struct GpuJob {
  Space space;
  Body body;
  Pack<B...> bindings;

  static constexpr bool reduces = (B::reduces || ...);

  // How many consecutive iterations make a 16-byte access of the narrowest array.
  static constexpr long packet_size() {
    size_t narrowest = 16;
    ((narrowest = !B::reduces && sizeof(typename B::Element) < narrowest
                      ? sizeof(typename B::Element)
                      : narrowest),
     ...);
    return Streams && Space::consecutive && 16 % narrowest == 0 && narrowest < 16 ? 16 / narrowest
                                                                                  : 0;
  }
};

/// Calls f(operator, the outer number, the private number) for each number that is reduced.
template <class Job, class F>
JITRUN_INLINE void for_each_reduced(Job& job, F f) {
  const auto visit = [&]<class B>(B& binding) JITRUN_INLINE {
    if constexpr (B::reduces) {
#ifdef __CUDACC_RTC__
      binding.zip(binding.value(), f);  // The outer variable is the host's.
#else
      binding.zip(*binding.outer, f);
#endif
    }
  };
  job.bindings.unpack([&](auto&... binding) JITRUN_INLINE { (visit(binding), ...); });
}

}  // namespace jitrun::detail
