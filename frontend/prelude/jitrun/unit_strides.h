// In a program that makes strided views, contiguity is a fact about each view. So each parallel
// loop is compiled twice, and takes the faster copy when all of its views turn out contiguous.
#pragma once

#include <jitrun/loop.h>

namespace jitrun::detail {

/// An ndarray that is not distinct, as a binding.
template <class V>
struct Viewed {
  using Element = const char;
  static constexpr bool reduces = false, gathers = false, rereads = false;

  Distinct<V> whole;

  JITRUN_INLINE Element* data() const { return nullptr; }
  JITRUN_INLINE V bind(Element*) const { return whole.original(); }
  JITRUN_INLINE V original() const { return whole.original(); }
};

template <class V>
JITRUN_INLINE Viewed<V> viewed(V view) {
  return {distinct(view)};
}

template <class B>
concept BindsView =
    !B::reduces && !B::rereads && requires(B binding) { binding.original().shape(0); };

template <class B>
struct WithUnitStride : B {
  JITRUN_INLINE auto bind(typename B::Element* data) const {
    return Arrays::with_unit_stride<true>(B::bind(data));
  }
};

template <class B>
JITRUN_INLINE auto with_unit_stride(const B& binding) {
  if constexpr (BindsView<B>) {
    return WithUnitStride<B>{binding};
  } else {
    return binding;
  }
}

template <class B>
JITRUN_INLINE bool has_unit_stride([[maybe_unused]] const B& binding) {
  if constexpr (BindsView<B>) return Arrays::has_unit_stride(binding.original());
  return true;
}

template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
JITRUN_INLINE void parallel_for_views(const Space& space, bool in_order, Body body, B... binding) {
  if ((has_unit_stride(binding) && ...))
    return parallel_for<Id, Cost, Streams>(space, in_order, body, with_unit_stride(binding)...);
  if constexpr ((BindsView<B> || ...))
    parallel_for<Id + abi::strided_twin, Cost, false>(space, in_order, body, binding...);
}

}  // namespace jitrun::detail
