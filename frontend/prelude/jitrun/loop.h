// What a rewritten loop hands to its target's parallel_for:
//
//   for (auto i : prange(n)) sum += scale * x[i];
//
// becomes, in outline,
//
//   parallel_for<id, cost, streams>(axis(prange(n)), in_order,
//       [scale](int64_t i, auto x, auto& sum) { sum += scale * x[i]; },
//       distinct(x), reduced<Part<Add>>(sum));
//
// The trailing arguments are bindings: outer variables that the body takes as parameters, so that
// the target can say more about them than a capture would.
#pragma once

#include <jitrun/space.h>
#include <jitrun/views.h>

#define JITRUN_PARALLEL_FOR  // This is the prelude of a jit function.

namespace jitrun::detail {

// A reduction's operator. Each piece of the loop starts from start(the outer value).
#define JITRUN_OPERATOR(Name, reassociates, seed, result)           \
  struct Name {                                                     \
    static constexpr bool rounds = reassociates;                    \
    template <class T>                                              \
    JITRUN_INLINE static T start([[maybe_unused]] const T& outer) { \
      return seed;                                                  \
    }                                                               \
    template <class T>                                              \
    JITRUN_INLINE static T apply(const T& a, const T& b) {          \
      JITRUN_REASSOCIATE return static_cast<T>(result);             \
    }                                                               \
  };

#ifdef __CUDACC_RTC__
#define JITRUN_REASSOCIATE
#else
#define JITRUN_REASSOCIATE _Pragma("clang fp reassociate(on)")
#endif

JITRUN_OPERATOR(Add, true, static_cast<T>(-0.0f), a + b)
JITRUN_OPERATOR(Multiply, true, static_cast<T>(1), a* b)
JITRUN_OPERATOR(BitXor, false, T(), a ^ b)
JITRUN_OPERATOR(BitAnd, false, outer, a& b)
JITRUN_OPERATOR(BitOr, false, outer, a | b)
JITRUN_OPERATOR(Minimum, false, outer, b < a || a != a ? b : a)
JITRUN_OPERATOR(Maximum, false, outer, a < b || a != a ? b : a)

#undef JITRUN_OPERATOR
#undef JITRUN_REASSOCIATE

/// For a loop that runs in order, and so is one piece, whose value is the result.
struct InOrder {
  static constexpr bool rounds = false;
  template <class T>
  JITRUN_INLINE static T start(const T& outer) {
    return outer;
  }
  template <class T>
  JITRUN_INLINE static T apply([[maybe_unused]] const T& a, [[maybe_unused]] const T& b) {
#ifdef __CUDACC_RTC__
    return a;  // The first thread has the piece, and the others only the start.
#else
    return b;
#endif
  }
};

template <class T>
struct Scalar : Identity<T> {};
template <class T, size_t N>
struct Scalar<T[N]> : Scalar<T> {};
/// T without a reference, const or any array bounds.
template <class T>
using element_t = typename Scalar<value_t<T>>::type;

/// The part of a variable that one operator reduces: all of it, or the member that `Path` leads to.
/// At each array on the way, that is the part of every element.
template <class Op, auto... Path>
struct Part {
  template <class V, size_t N, class F>
  JITRUN_INLINE static void zip(V (&a)[N], V (&b)[N], F& f) {
    for (size_t k = 0; k < N; ++k) zip(a[k], b[k], f);
  }
  template <class V, class F>
  JITRUN_INLINE static void zip(V& a, V& b, F& f) {
    if constexpr (sizeof...(Path) == 0) {
      f(Op(), a, b);
    } else {
      descend<Path...>(a, b, f);
    }
  }
  /// As zip(), if the part is one floating-point sum or product.
  template <class V, class F>
  JITRUN_INLINE static void zip_rounding(V& a, V& b, F& f) {
    if constexpr (Op::rounds && requires { (a.*....*Path); }) {
      using T = value_t<decltype((a.*....*Path))>;
      if constexpr (is_same<T, float> || is_same<T, double>) zip(a, b, f);
    }
  }

 private:
  template <auto Member, auto... Rest, class V, class F>
  JITRUN_INLINE static void descend(V& a, V& b, F& f) {
    Part<Op, Rest...>::zip(a.*Member, b.*Member, f);
  }
};

/// A private copy of an outer variable, whose reduced parts are merged back after the loop.
template <class V, class... Parts>
struct Reduced {
  using Element = const char;
  static constexpr bool reduces = true, gathers = false, rereads = false;

  V* outer;
  alignas(V) char bytes[sizeof(V)];  // V may be an array, or lack a default constructor.

  JITRUN_INLINE V& value() { return *reinterpret_cast<V*>(bytes); }
  JITRUN_INLINE Element* data() const { return nullptr; }
  JITRUN_INLINE V& bind(Element*) { return value(); }
  JITRUN_INLINE V& original() { return *outer; }

  /// These call f(operator, a number of `other`, the same number of this copy).
  template <class F>
  JITRUN_INLINE void zip(V& other, F f) {
    (Parts::zip(other, value(), f), ...);
  }
  template <class F>
  JITRUN_INLINE void zip_rounding(V& other, F f) {
    (Parts::zip_rounding(other, value(), f), ...);
  }

  JITRUN_INLINE void merge_out() {
    zip(*outer,
        [](auto op, auto& total, auto& own) JITRUN_INLINE { total = op.apply(total, own); });
  }
};

template <class... Parts, class V>
JITRUN_INLINE Reduced<V, Parts...> reduced(V& variable) {
  Reduced<V, Parts...> copy;
  copy.outer = &variable;
  memcpy(copy.bytes, &variable, sizeof(V));
  copy.zip(copy.value(),
           [](auto op, auto& outer, auto& own) JITRUN_INLINE { own = op.start(outer); });
  return copy;
}

/// An ndarray or pointer through which alone the loop reaches its memory, if any writes it.
template <class V>
struct Distinct;

template <class T>
struct Distinct<T*> {
  using Element = T;
  static constexpr bool reduces = false, gathers = false, rereads = false;

  T* view;

  JITRUN_INLINE T* data() const { return view; }
  JITRUN_INLINE T* bind(T* data) const { return data; }
  JITRUN_INLINE T* original() const { return view; }
};

template <class T, int N>
struct Distinct<ndarray<T, N>> {
  using Element = T;
  static constexpr bool reduces = false, gathers = false, rereads = false;

  ndarray<T, N> view;

  JITRUN_INLINE T* data() const { return view.data_; }
  JITRUN_INLINE ndarray<T, N> bind(T* data) const {
    ndarray<T, N> rebound = view;
    rebound.data_ = const_cast<value_t<T>*>(data);
    return rebound;
  }
  JITRUN_INLINE ndarray<T, N> original() const { return view; }
};

template <class V>
JITRUN_INLINE Distinct<V> distinct(V view) {
  return {view};
}

/// A Distinct of which iteration i reaches only row or element [i].
template <class V>
struct ByRow : Distinct<V> {};

template <class V>
JITRUN_INLINE ByRow<V> by_row(V view) {
  return {{view}};
}

/// Whether a plain loop must run in order after all, because two of its arrays overlap. With
/// `same_is_safe`, the proof also holds where they are the very same view.
template <class A, class B>
bool interfere([[maybe_unused]] const A& a, [[maybe_unused]] const B& b,
               [[maybe_unused]] bool same_is_safe) {
#ifdef __CUDACC_RTC__
  return true;  // A loop that starts on the GPU runs in order anyway.
#else
  const abi::Footprint first = Arrays::footprint(a), second = Arrays::footprint(b);
  const abi::Overlap overlap = jitrun_services->overlap(&first, &second);
  return overlap == abi::Overlap::partial || (overlap == abi::Overlap::identical && !same_is_safe);
#endif
}

}  // namespace jitrun::detail
