// Scans, select and sorts on a CPU. Each goes over the array in pieces twice: once to learn what
// each piece adds, and once to write it where the earlier pieces end.
#pragma once

#include <jitrun/algorithms/serial.h>

namespace jitrun::detail {

struct Pieces {
  int64_t size, length;  // Of the whole, and of each but the last.

  int64_t count() const { return (size + length - 1) / length; }
  template <class T>
  ndarray<T> of(ndarray<T> whole, int64_t piece) const {
    return whole(slice(piece * length, (piece + 1) * length));
  }

  /// Calls f(piece) for each, on all threads.
  template <class F>
  void each(F f) const {
    const auto run = [](void* job, long first, long last, void*, int) {
      for (long piece = first; piece < last; ++piece) (*static_cast<F*>(job))(piece);
    };
    if (count() == 1) return run(&f, 0, 1, nullptr, 0);
    static abi::LoopHistory history;
    const abi::CpuLoop loop{
        .job = &f, .count = count(), .grain = 1, .run = run, .history = &history};
    jitrun_services->run_on_cpu(&loop);
  }
};

inline constexpr int64_t piece_length = 1 << 15;

// An element is what comes before its piece, combined with its piece's own running value. So the
// threads do not change its bits, and one thread needs only one pass. Returns the piece's total.
template <class S, class T, class F>
T scan_piece(ndarray<const S> in, ndarray<T> out, F& f, Maybe<T> before, bool is_exclusive) {
  T running = converted<T>(in[0]);
  out[0] = is_exclusive ? before.value : before.then(f, running);
  for (int64_t k = 1; k < in.size(); ++k) {
    const T next = f(running, converted<T>(in[k]));
    out[k] = before.then(f, is_exclusive ? running : next);
    running = next;
  }
  return running;
}

template <class S, class T, class F>
void scan_on_target(ndarray<const S> in, ndarray<T> out, F f, Maybe<T> start, Caller caller) {
  const Pieces pieces{in.size(), piece_length};
  if (pieces.count() == 1) return scan_serially(in, out, f, start);
  Maybe<T> before = start;
  if (jitrun_services->threads() == 1) {
    for (int64_t piece = 0; piece < pieces.count(); ++piece) {
      const T total =
          scan_piece(pieces.of(in, piece), pieces.of(out, piece), f, before, start.exists);
      before = Maybe<T>(before.then(f, total));
    }
    return;
  }
  const auto totals = opaque::allocate<Maybe<T>>({pieces.count()}, caller);
  pieces.each([&](int64_t piece) {
    const ndarray<const S> mine = pieces.of(in, piece);
    T total = converted<T>(mine[0]);
    for (int64_t k = 1; k < mine.size(); ++k) total = f(total, converted<T>(mine[k]));
    totals[piece] = Maybe<T>(total);
  });
  for (Maybe<T>& total : totals) {
    total = Maybe<T>(before.then(f, total.value));
    std::swap(total, before);
  }
  pieces.each([&](int64_t piece) {
    scan_piece(pieces.of(in, piece), pieces.of(out, piece), f, totals[piece], start.exists);
  });
}

template <class T, class F>
array<T> select_on_target(ndarray<const T> x, F keeps, Caller caller) {
  const Pieces pieces{x.size(), piece_length};
  const auto starts = opaque::allocate<int64_t>({pieces.count() + 1}, caller);
  pieces.each([&](int64_t piece) {
    int64_t count = 0;
    for (const T& element : pieces.of(x, piece)) count += bool(keeps(canonical(element)));
    starts[piece + 1] = count;
  });
  starts[0] = 0;
  for (int64_t piece = 0; piece < pieces.count(); ++piece) starts[piece + 1] += starts[piece];
  array<T> kept = opaque::allocate<T>({starts[pieces.count()]}, caller);
  pieces.each([&](int64_t piece) {
    const ndarray<const T> mine = pieces.of(x, piece);
    T *to = kept.data() + starts[piece], *const end = kept.data() + starts[piece + 1];
    for (int64_t k = 0; k < mine.size() && to != end; ++k) {  // No branch depends on the element.
      const T element = canonical(mine[k]);
      *to = element;
      to += bool(keeps(element));
    }
  });
  return kept;
}

/// Items on their way to 256 places. Each place's are held until they fill a few cache lines, as
/// so many streams of single stores would evict one another.
template <class T>
class Scatter {
 public:
  Scatter(ndarray<T> to, const int64_t* starts) : to_(to) {
    for (int digit = 0; digit < radix; ++digit) next_[digit] = starts[digit];
  }
  ~Scatter() {
    for (int digit = 0; digit < radix; ++digit) flush(digit, counts_[digit]);
  }

  JITRUN_INLINE void add(unsigned digit, const T& item) {
    const int count = counts_[digit]++;
    held_[digit].items[count] = item;
    if (count + 1 == capacity) flush(digit, capacity);
  }

 private:
  static constexpr int capacity = sizeof(T) >= 128 ? 1 : 128 / sizeof(T);
  union Held {
    Held() {}
    T items[capacity];
  };

  JITRUN_INLINE void flush(unsigned digit, int count) {
    const int64_t first = next_[digit];
    if (count != 0 && Arrays::has_unit_stride(to_)) {
      memcpy(&to_[first], held_[digit].items, count * sizeof(T));
    } else {
      for (int k = 0; k < count; ++k) to_[first + k] = held_[digit].items[k];
    }
    next_[digit] = first + count;
    counts_[digit] = 0;
  }

  ndarray<T> to_;
  int64_t next_[radix];
  int counts_[radix] = {};
  Held held_[radix];
};

template <class K, class T>
void scatter_by_digit(ndarray<K> keys, int place, ndarray<T> from, ndarray<T> to,
                      const int64_t* starts) {
  Scatter<T> scatter(to, starts);
  for (int64_t k = 0; k < keys.size(); ++k) scatter.add(digit_of(keys[k], place), from[k]);
}

// Turns each piece's counts into where its keys of each digit start. Returns false if all the keys
// have one digit.
inline bool place_digits(ndarray<int64_t, 2> counts, int64_t size) {
  int64_t start = 0;
  for (int digit = 0; digit < radix; ++digit) {
    const int64_t first = start;
    for (int64_t piece = 0; piece < counts.shape(0); ++piece) {
      std::swap(counts(piece, digit), start);
      start += counts(piece, digit);
    }
    if (start - first == size) return false;
  }
  return true;
}

/// A radix sort, from the least significant byte.
template <class K, class V>
void sort_on_target(ndarray<K> keys, ndarray<V> values, Caller caller) {
  if (keys.size() <= 24 * digit_count<K>) return InPlaceSort(keys, values).run();
  const Pieces pieces{keys.size(),
                      max(piece_length, keys.size() / (4 * jitrun_services->threads()) + 1)};
  const auto counts = opaque::allocate<int64_t>({pieces.count(), radix}, caller);
  SortBuffers buffers(keys, values, caller);
  for (int place = 0; place < digit_count<K>; ++place) {
    pieces.each([&](int64_t piece) {
      int64_t own[radix] = {};
      for (const K& key : pieces.of(buffers.from_keys, piece)) ++own[digit_of(key, place)];
      memcpy(&counts(piece, 0), own, sizeof own);
    });
    if (!place_digits(counts, keys.size())) continue;
    pieces.each([&](int64_t piece) {
      const ndarray<K> mine = pieces.of(buffers.from_keys, piece);
      scatter_by_digit(mine, place, mine, buffers.to_keys, &counts(piece, 0));
      if constexpr (!is_same<V, NoValue>) {
        scatter_by_digit(mine, place, pieces.of(buffers.from_values, piece), buffers.to_values,
                         &counts(piece, 0));
      }
    });
    buffers.end_pass();
  }
  buffers.finish();
}

}  // namespace jitrun::detail
