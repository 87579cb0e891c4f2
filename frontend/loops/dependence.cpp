// The main test is Blume and Eigenmann's range test: the values that one iteration touches form an
// interval, and the intervals move apart as the index grows. Bounds are symbolic, so it covers
// a[i * n + j] for j < n. Three smaller tests cover what intervals cannot.
#include "frontend/loops/dependence.h"

#include <algorithm>

namespace jitrun::frontend {
namespace {

using Ranges = std::span<const IndexRange>;
enum class End : std::uint8_t { low, high };

class Prover {
 public:
  // If both accesses happen, every loop around them runs: that much is known of their bounds.
  Prover(const IndexRange& loop, const Subscript& a, const Subscript& b) : loop_(loop) {
    for (const Ranges ranges : {Ranges(&loop, 1), a.inner_loops, b.inner_loops}) {
      for (const IndexRange& range : ranges) {
        assume_nonnegative(range.highest - range.lowest);
        assume_nonnegative(range.stride - 1);
      }
    }
  }

  bool never_meet(const Subscript& a, const Subscript& b) const {
    const Interval x = interval(a);
    const Interval y = interval(b);
    return move_apart(x, y) || move_apart(x.negated(), y.negated()) || lies_below(x, y) ||
           lies_below(y, x) || miss_by_stride(a, b) || differ_in_remainder(a, b);
  }

 private:
  // What one iteration touches, in terms of its index.
  struct Interval {
    Polynomial low, high;
    Interval negated() const { return {high * -1, low * -1}; }
  };

  void assume_nonnegative(const Polynomial& value) {
    if (!value.is_invariant() || value.constant()) return;
    const std::string symbol = value.terms().rbegin()->first[0];
    const auto rest = value.with(symbol, 0).constant();
    if (!rest || value.coefficient(symbol) != 1) return;
    std::int64_t& least = least_.try_emplace(symbol, -*rest).first->second;
    least = std::max(least, -*rest);
  }

  // Replaces the indices of `ranges`, innermost first, by the bounds that give one extreme.
  Polynomial extreme(Polynomial value, Ranges ranges, End end) const {
    for (; !ranges.empty() && value.known(); ranges = ranges.first(ranges.size() - 1)) {
      const IndexRange& range = ranges.back();
      if (!value.mentions(range.symbol)) continue;
      const Polynomial slope = value.coefficient(range.symbol);
      const bool rises = is_nonnegative(slope, ranges.first(ranges.size() - 1));
      if (!rises && !is_nonnegative(slope * -1, ranges.first(ranges.size() - 1))) return {};
      value = value.with(range.symbol, rises == (end == End::high) ? range.highest : range.lowest);
    }
    return value;
  }

  bool is_nonnegative(const Polynomial& value, Ranges ranges) const {
    Polynomial least = extreme(value, ranges, End::low);
    // Counted from its own least value, a symbol is never negative.
    for (const auto& [symbol, bound] : least_) {
      if (bound > 0 || !Polynomial::is_extent(symbol))
        least = least.with(symbol, Polynomial::of(symbol) + bound);
    }
    const auto has_sign = [&](const std::string& s) {
      return Polynomial::is_extent(s) || least_.contains(s);
    };
    return least.known() && std::ranges::all_of(least.terms(), [&](const auto& term) {
             return term.second > 0 && std::ranges::all_of(term.first, has_sign);
           });
  }

  bool always_nonnegative(const Polynomial& value) const {
    return is_nonnegative(value, {&loop_, 1});
  }

  Interval interval(const Subscript& s) const {
    return {extreme(s.value, s.inner_loops, End::low), extreme(s.value, s.inner_loops, End::high)};
  }

  Polynomial next(const Polynomial& value) const {
    return value.with(loop_.symbol, Polynomial::of(loop_.symbol) + loop_.stride);
  }

  bool move_apart(const Interval& x, const Interval& y) const {
    return always_nonnegative(next(x.low) - x.low) && always_nonnegative(next(y.low) - y.low) &&
           always_nonnegative(next(x.low) - y.high - 1) &&
           always_nonnegative(next(y.low) - x.high - 1);
  }

  // a[i] and a[n + i], for i < n.
  bool lies_below(const Interval& x, const Interval& y) const {
    return is_nonnegative(
        extreme(y.low, {&loop_, 1}, End::low) - extreme(x.high, {&loop_, 1}, End::high) - 1, {});
  }

  // a[2 * i] and a[2 * i + 3].
  bool miss_by_stride(const Subscript& a, const Subscript& b) const {
    const auto gap = (a.value - b.value).constant();
    const auto hop = (next(a.value) - a.value).constant();
    return gap && hop && *hop != 0 && *gap % *hop != 0 &&
           a.value.with(loop_.symbol, 0).is_invariant();
  }

  // a[j * n + i], for i < n: inner loops move by multiples of n, and i cannot make one up.
  bool differ_in_remainder(const Subscript& a, const Subscript& b) const {
    return std::ranges::any_of(a.inner_loops, [&](const IndexRange& inner) {
      const Polynomial modulus = a.value.coefficient(inner.symbol);
      if (!modulus.is_invariant() || modulus.terms().size() != 1) return false;
      const Polynomial rest = remainder(a.value, modulus);
      const auto slope = rest.coefficient(loop_.symbol).constant();
      return rest == remainder(b.value, modulus) && rest.with(loop_.symbol, 0).is_invariant() &&
             slope && *slope != 0 &&
             is_nonnegative(modulus - ((loop_.highest - loop_.lowest) * std::abs(*slope)) - 1, {});
    });
  }

  // `value` without the terms that the one-term `modulus` divides.
  static Polynomial remainder(const Polynomial& value, const Polynomial& modulus) {
    const auto& [divisor, scale] = *modulus.terms().begin();
    Polynomial rest = value.known() ? Polynomial(0) : Polynomial();
    for (const auto& [monomial, factor] : value.terms()) {
      if (factor % scale == 0 && std::ranges::includes(monomial, divisor)) continue;
      Polynomial term(factor);
      for (const std::string& symbol : monomial) term = term * Polynomial::of(symbol);
      rest = rest + term;
    }
    return rest;
  }

  const IndexRange& loop_;
  std::map<std::string, std::int64_t> least_;
};

}  // namespace

bool never_meet(const IndexRange& loop, const Subscript& a, const Subscript& b) {
  return a.value.known() && b.value.known() && Prover(loop, a, b).never_meet(a, b);
}

}  // namespace jitrun::frontend
