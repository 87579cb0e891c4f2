// jitrun::rng: counter-based random numbers, the same on every target.
//
// The generator is Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as
// easy as 1, 2, 3" (SC 2011). The seed is its key. The stream is the upper half of its counter, and
// the lower half counts blocks of four words.
#pragma once

#include <jitrun/base.h>
#include <jitrun/fail.h>

namespace jitrun {

class rng {
 public:
  /// Starts `block` blocks into the stream, at no cost.
  JITRUN_INLINE explicit rng(uint64_t seed, uint64_t stream = 0, uint64_t block = 0)
      : seed_(seed), stream_(stream), block_(block) {}

  /// The next 32 bits.
  JITRUN_INLINE uint32_t operator()() {
    if (unused_ == 0) refill();
    --unused_;
    // Shifting the words along, not indexing them, keeps them in registers.
    const uint32_t word = word0_;
    word0_ = word1_;
    word1_ = word2_;
    word2_ = word3_;
    return word;
  }
  /// The next two words, of which the first is the low half.
  JITRUN_INLINE uint64_t bits64() {
    const uint64_t low = (*this)();
    return low | uint64_t{(*this)()} << 32;
  }

  /// In [0, 1): 53 bits for a double, 24 for a float.
  template <class Real = double>
  JITRUN_INLINE Real uniform() {
    static_assert(detail::is_same<Real, double> || detail::is_same<Real, float>,
                  "rng makes real numbers of type float or double");
    if constexpr (detail::is_same<Real, float>) {
      return static_cast<float>(static_cast<int32_t>((*this)() >> 8)) * 0x1p-24f;
    } else {
      return static_cast<double>(static_cast<int64_t>(bits64() >> 11)) * 0x1p-53;
    }
  }
  /// From `low` to `high`. The explicit fma rounds alike on every target.
  template <class Real = double>
  JITRUN_INLINE Real uniform(detail::NonDeduced<Real> low, detail::NonDeduced<Real> high) {
    return fma(high - low, uniform<Real>(), low);
  }

  /// By Box and Muller's method, which makes two at a time.
  template <class Real = double>
  JITRUN_INLINE Real normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return static_cast<Real>(spare_);
    const Real radius = sqrt(-2 * log(1 - uniform<Real>()));
    const Real angle = static_cast<Real>(2 * M_PI) * uniform<Real>();
    spare_ = radius * sin(angle);
    return radius * cos(angle);
  }
  template <class Real = double>
  JITRUN_INLINE Real normal(detail::NonDeduced<Real> mean, detail::NonDeduced<Real> deviation) {
    return mean + deviation * normal<Real>();
  }

  /// In [low, high), without bias: Lemire's method redraws the few products that would add some.
  JITRUN_INLINE int64_t integers(int64_t low, int64_t high) {
    if (high <= low) detail::fail("rng::integers was given an empty range", "", 0);
    const uint64_t range = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
    unsigned __int128 product;
    do {
      product = static_cast<unsigned __int128>(bits64()) * range;
    } while (static_cast<uint64_t>(product) < range &&
             static_cast<uint64_t>(product) < (0 - range) % range);
    return static_cast<int64_t>(low + static_cast<uint64_t>(product >> 64));
  }
  JITRUN_INLINE int64_t integers(int64_t high) { return integers(0, high); }

 private:
  JITRUN_INLINE void refill() {
    word0_ = static_cast<uint32_t>(block_);
    word1_ = static_cast<uint32_t>(block_ >> 32);
    word2_ = static_cast<uint32_t>(stream_);
    word3_ = static_cast<uint32_t>(stream_ >> 32);
#pragma unroll
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xD2511F53} * word0_;
      const uint64_t second = uint64_t{0xCD9E8D57} * word2_;
      const uint32_t key0 = static_cast<uint32_t>(seed_) + round * 0x9E3779B9;
      const uint32_t key1 = static_cast<uint32_t>(seed_ >> 32) + round * 0xBB67AE85;
      word0_ = static_cast<uint32_t>(second >> 32) ^ word1_ ^ key0;
      word1_ = static_cast<uint32_t>(second);
      word2_ = static_cast<uint32_t>(first >> 32) ^ word3_ ^ key1;
      word3_ = static_cast<uint32_t>(first);
    }
    ++block_;
    unused_ = 4;
  }

  uint64_t seed_, stream_, block_;
  uint32_t word0_ = 0, word1_ = 0, word2_ = 0, word3_ = 0;
  int unused_ = 0;
  bool has_spare_ = false;
  double spare_ = 0;
};

}  // namespace jitrun
