// What the targets' scans and sorts share: the order of keys, and the versions for one thread.
#pragma once

#include <jitrun/algorithms/assign.h>

namespace jitrun::detail {

/// A running value. A scan's function need have no identity, so at first there may be none.
template <class T>
struct Maybe {
  union {
    T value;
  };
  bool exists = false;

  JITRUN_INLINE Maybe() {}
  JITRUN_INLINE explicit Maybe(const T& value) : value(value), exists(true) {}

  template <class F>
  JITRUN_INLINE T then(F& f, const T& next) const {
    return exists ? static_cast<T>(f(value, next)) : next;
  }
};

/// With a `start` it is exclusive.
template <class S, class T, class F>
void scan_serially(ndarray<const S> in, ndarray<T> out, F& f, Maybe<T> start) {
  Maybe<T> running = start;
  for (int64_t k = 0; k < in.size(); ++k) {
    const T next = running.then(f, converted<T>(in[k]));
    out[k] = start.exists ? running.value : next;
    running = Maybe<T>(next);
  }
}

/// The values of a sort that has only keys.
struct NoValue {};

template <int Bytes>
auto unsigned_of() {
  if constexpr (Bytes <= 4) {
    return uint32_t();
  } else {
    return uint64_t();
  }
}

/// A number whose low sizeof(K) bytes are in the order of the keys. Both zeros have one, and so do
/// all NaNs. Shifting first spares wide arithmetic where only one digit is wanted.
template <class K>
JITRUN_INLINE auto ordinal(K key, int shift = 0) {
  using Word = decltype(unsigned_of<sizeof(K)>());
  constexpr Word sign = Word(1) << (8 * sizeof(K) - 1), all_ones = sign | (sign - 1);
  if constexpr (__is_enum(K)) {
    return ordinal(static_cast<__underlying_type(K)>(key), shift);
  } else if constexpr (Integer<K>) {
    return Word((Word(canonical(key)) & all_ones) ^ (K(-1) < K(0) ? sign : 0)) >> shift;
  } else {
    static_assert(requires { static_cast<float>(key); }, "a sort's keys are numbers");
    Word bits = 0;
    memcpy(&bits, &key, sizeof(K));
    const Word ones = all_ones >> shift, kept = bits >> shift;
    return key != key ? ones : bits > sign ? kept ^ ones : kept | sign >> shift;
  }
}

template <class K>
concept ComplexKey = requires(K key) { key.imag(); };

/// As in NumPy, complex numbers go by their real parts first, and those with any NaN come last.
template <class K>
JITRUN_INLINE unsigned nan_class(const K& key) {
  return 2 * (key.real() != key.real()) + (key.imag() != key.imag());
}

template <class K>
inline constexpr int digit_count = sizeof(K) + ComplexKey<K>;
inline constexpr int radix = 256;

/// From the least significant, at place 0.
template <class K>
JITRUN_INLINE unsigned digit_of(const K& key, int place) {
  if constexpr (ComplexKey<K>) {
    constexpr int half = sizeof(K) / 2;
    if (place == 2 * half) return nan_class(key);
    return digit_of(place < half ? key.imag() : key.real(), place % half);
  } else {
    return unsigned(ordinal(key, 8 * place)) % radix;
  }
}

template <class K>
JITRUN_INLINE bool precedes(const K& a, const K& b) {
  if constexpr (ComplexKey<K>) {
    if (nan_class(a) != nan_class(b)) return nan_class(a) < nan_class(b);
    return precedes(a.real(), b.real()) ||
           (!precedes(b.real(), a.real()) && precedes(a.imag(), b.imag()));
  } else {
    return ordinal(a) < ordinal(b);
  }
}

/// A stable merge sort that needs no memory, and so takes time n log^2 n.
template <class K, class V>
class InPlaceSort {
 public:
  InPlaceSort(ndarray<K> keys, ndarray<V> values) : keys_(keys), values_(values) {}

  void run() const {
    constexpr int64_t first_run = 16;
    const int64_t size = keys_.size();
    for (int64_t k = 1; k < size; ++k) {
      for (int64_t at = k; at % first_run != 0 && is_less(at, at - 1); --at) exchange(at, at - 1);
    }
    for (int64_t run = first_run; run < size; run *= 2) {
      for (int64_t first = 0; first + run < size; first += 2 * run)
        merge({first, first + run, min(first + 2 * run, size)});
    }
  }

 private:
  struct Runs {
    int64_t first, middle, last;
  };

  bool is_less(int64_t a, int64_t b) const { return precedes(keys_[a], keys_[b]); }
  void exchange(int64_t a, int64_t b) const {
    std::swap(keys_[a], keys_[b]);
    if constexpr (!is_same<V, NoValue>) std::swap(values_[a], values_[b]);
  }
  void reverse(int64_t first, int64_t last) const {
    for (; first < --last; ++first) exchange(first, last);
  }

  // The end of the left run trades places with the start of the right, such that the two halves of
  // the whole can then be merged apart.
  void merge(Runs whole) const {
    Runs waiting[48] = {whole};
    for (int count = 1; count > 0;) {
      const auto [first, middle, last] = waiting[--count];
      if (first == middle || middle == last || !is_less(middle, middle - 1)) continue;
      const int64_t half = first + (last - first) / 2, mirror = half + middle;
      int64_t low = max(first, mirror - last), high = min(half, middle);
      while (low < high) {
        const int64_t probe = low + (high - low) / 2;
        if (is_less(mirror - 1 - probe, probe)) {
          high = probe;
        } else {
          low = probe + 1;
        }
      }
      reverse(low, middle);
      reverse(middle, mirror - low);
      reverse(low, mirror - low);
      waiting[count++] = {first, low, half};
      waiting[count++] = {half, mirror - low, last};
    }
  }

  ndarray<K> keys_;
  ndarray<V> values_;
};

/// The keys and values of a radix sort, and as much room again. Each pass moves them across.
template <class K, class V>
class SortBuffers {
 public:
  static constexpr bool has_values = !is_same<V, NoValue>;

  SortBuffers(ndarray<K> keys, ndarray<V> values, Caller caller)
      : spare_keys_(opaque::allocate<K>({keys.size()}, caller)),
        from_keys(keys),
        to_keys(spare_keys_),
        from_values(values) {
    if constexpr (has_values)
      to_values = spare_values_ = opaque::allocate<V>({keys.size()}, caller);
  }

  void end_pass() {
    std::swap(from_keys, to_keys);
    std::swap(from_values, to_values);
  }
  void finish() {
    if (from_keys.data() != spare_keys_.data()) return;
    fill(to_keys, FromView<K, 1>{from_keys});
    if constexpr (has_values) fill(to_values, FromView<V, 1>{from_values});
  }

 private:
  array<K> spare_keys_;
  array<V> spare_values_;

 public:
  ndarray<K> from_keys, to_keys;
  ndarray<V> from_values, to_values;
};

}  // namespace jitrun::detail
