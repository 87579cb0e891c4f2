// What the CUB headers share: operators, pairs and storage.
#pragma once

#include <cuda/functional>

namespace cub {

using Sum = ::std::plus<>;
using Min = cuda::minimum<>;
using Max = cuda::maximum<>;

template <class K, class V>
struct KeyValuePair {
  using Key = K;
  using Value = V;

  Key key;
  Value value;

  KeyValuePair() = default;
  JITRUN_INLINE KeyValuePair(const Key& key, const Value& value) : key(key), value(value) {}
};

// Of equal values, the one with the lower key wins.
struct ArgMin {
  JITRUN_INLINE auto operator()(const auto& a, const auto& b) const {
    return b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a;
  }
};
struct ArgMax {
  JITRUN_INLINE auto operator()(const auto& a, const auto& b) const {
    return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
  }
};

// Room for a T in shared memory, where no constructor may run.
template <class T>
struct Uninitialized {
  alignas(T) char bytes[sizeof(T)];

  JITRUN_INLINE T& Alias() { return reinterpret_cast<T&>(bytes); }
};

}  // namespace cub

namespace jitrun::device {

template <class Op, class T>
concept Operator = requires(Op op, T value) { op(value, value); };

// The threads that work together in one of CUB's warp algorithms. A warp holds several such teams
// only if their size is a power of two.
template <int Size>
struct Team {
  static constexpr bool repeats = (Size & (Size - 1)) == 0;

  JITRUN_INLINE static unsigned first() { return repeats ? lane() & -Size : 0; }
  JITRUN_INLINE static unsigned mask() { return lanes(first(), Size); }

  JITRUN_INLINE static auto fold(auto value, auto op, unsigned members = repeats ? ~0u : mask()) {
    return device::fold(mask(), members, value, op, Size);
  }
};

// The base of a block algorithm, which works in the caller's storage or else in its own.
template <class Contents>
class UsesStorage {
 public:
  struct TempStorage : cub::Uninitialized<Contents> {};

  JITRUN_INLINE explicit UsesStorage(TempStorage& storage) : shared_(storage.Alias()) {}

 protected:
  template <class Owner>
  JITRUN_INLINE static TempStorage& storage_of() {
    __shared__ TempStorage storage;
    return storage;
  }

  Contents& shared_;
};

template <class T, class Op>
JITRUN_INLINE inline T fold_items(const T* items, int count, Op op) {
  T total = items[0];
  for (int k = 1; k < count; ++k) total = op(total, items[k]);
  return total;
}

// Where a thread's kth item lies among its block's.
template <bool Striped, int Threads, int Items>
JITRUN_INLINE inline int place_of_item(int k) {
  return Striped ? k * Threads + thread_rank() : thread_rank() * Items + k;
}

// Folds the values of a block's first `count` threads within each warp, and shares the warps'
// totals.
template <class T, class Op>
JITRUN_INLINE inline Folded<T> fold_warps(T value, Op op, unsigned count, T* totals) {
  const unsigned rank = thread_rank(), left = count - min(count, rank - lane());
  const Folded<T> folded = fold(~0u, count % 32 == 0 ? ~0u : lanes(0, left), value, op);
  if (lane() == 0) totals[rank / 32] = folded.total;
  __syncthreads();
  return folded;
}

}  // namespace jitrun::device
