// Random choices that a seed fixes on every machine, as those of <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace jitrun::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  /// SplitMix64, by Steele, Lea and Flood, for which neighbouring seeds are as good as any.
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  int between(int low, int high) { return low + static_cast<int>(bits() % (high - low + 1)); }
  bool percent(int chance) { return between(0, 99) < chance; }

  template <class Range>
  auto pick(const Range& choices) {
    return std::begin(choices)[bits() % std::size(choices)];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::uint64_t state_;
};

}  // namespace jitrun::test
