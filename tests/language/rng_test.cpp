// jitrun::rng: its words, and the distributions made from them.
#include <cmath>
#include <numbers>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("rng");

using RandomWords = std::vector<std::uint32_t>;

constexpr const char* words_source = R"(
  void f(uint64_t seed, uint64_t stream, uint64_t block, ndarray<uint32_t, 2> out) {
    for (auto i : prange(out.shape(0))) {
      jitrun::rng random(seed, stream + i, block);
      for (int64_t k = 0; k < out.shape(1); ++k) out(i, k) = random();
    }
  })";

// Many values of `draw`, four from each stream.
template <class T>
std::vector<T> sample(Target target, std::string_view draw) {
  std::vector<T> values(200'000);
  Kernel(target, fmt::format(R"(
    template <class T> void f(ndarray<T> out) {{
      for (auto i : prange(out.size() / 4)) {{
        jitrun::rng random(7, i);
        for (int k = 0; k < 4; ++k) out[4 * i + k] = random.{};
      }}
    }})",
                             draw))(values);
  return values;
}

// Kolmogorov and Smirnov's test, which a true sample fails once in a thousand.
template <class T, class Cdf>
bool follows(std::vector<T> values, Cdf cdf) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  double worst = 0;
  for (double rank = 0.5; const T value : values)
    worst = std::max(worst, std::abs(cdf(static_cast<double>(value)) - (rank++ / count)));
  return worst * std::sqrt(count) < 1.95;
}

TEST_CASE("the known answers that Random123 publishes for philox4x32 with 10 rounds") {
  struct Row {
    std::uint64_t key, counter_high, counter_low;
    RandomWords words;
  };
  const Row rows[] = {
      {0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {~0UL, ~0UL, ~0UL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {0x299f31d0a4093822,
       0x0370734413198a2e,
       0x85a308d3243f6a88,
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
  };
  on_every_target([&](Target target) {
    const Kernel kernel(target, words_source);
    for (const Row& row : rows) {
      // Stream 70 of 100, so that it is one lane's among many.
      RandomWords out(400);
      kernel(row.key, row.counter_high - 70, row.counter_low, View(out.data(), {100, 4}));
      CHECK(RandomWords(&out[280], &out[284]) == row.words);
    }
    // What C++26 requires of std::philox4x32's 10000th word.
    RandomWords run(10'000);
    kernel(20111115UL, 0UL, 0UL, View(run.data(), {1, run.size()}));
    CHECK(run.back() == 1955073260);
  });
}

TEST_CASE("a real number is the top bits of the stream's words") {
  on_every_target([](Target target) {
    const auto words = sample<std::uint64_t>(target, "bits64()");
    const auto reals = sample<double>(target, "uniform()");
    CHECK(std::ranges::equal(reals, words, {}, {}, [](std::uint64_t word) {
      return std::ldexp(static_cast<double>(word >> 11), -53);
    }));
  });
}

TEST_CASE("every target draws the same numbers") {
  for (const char* draw : {"uniform<float>()", "uniform(-0.1, 7)", "integers(-5, 1L << 50)"}) {
    CAPTURE(draw);
    const auto expected = sample<double>(Target::cpu, draw);
    on_targets({Target::parallel, Target::cuda},
               [&](Target target) { CHECK(sample<double>(target, draw) == expected); });
  }
  const auto expected = sample<double>(Target::cpu, "normal()");
  on_targets({Target::parallel, Target::cuda}, [&](Target target) {
    CHECK(std::ranges::equal(sample<double>(target, "normal()"), expected,
                             [](double a, double b) { return std::abs(a - b) < 1e-13; }));
  });
}

TEST_CASE("the distributions") {
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  on_every_target([&](Target target) {
    CHECK(follows(sample<float>(target, "uniform<float>(2, 4)"),
                  [](double x) { return (x - 2) / 2; }));
    CHECK(follows(sample<double>(target, "normal()"), normal));
    CHECK(follows(sample<float>(target, "normal<float>(5, 3)"),
                  [&](double x) { return normal((x - 5) / 3); }));

    const auto dice = sample<int>(target, "integers(1, 7)");
    CHECK(std::ranges::min(dice) == 1);
    CHECK(std::ranges::max(dice) == 6);
    // Over 3 * 2^62 values, a plain remainder would favour the lowest third, and a plain product
    // every third value.
    const auto wide = sample<std::int64_t>(target, "integers(INT64_MIN, 1L << 62)");
    CHECK(follows(wide, [](double x) { return (x + 0x1p63) / 0x3p62; }));
    const auto thirds = std::ranges::count(
        wide, 0, [](std::int64_t x) { return (static_cast<std::uint64_t>(x) + (1UL << 63)) % 3; });
    CHECK(std::abs(thirds - (std::ssize(wide) / 3)) < 1000);
  });
}

TEST_CASE("an empty range of integers is a KernelError") {
  on_every_target([](Target target) {
    CHECK_FAILS(KernelError, sample<int>(target, "integers(3, i)"), "empty range");
  });
}

TEST_CASE("a __global__ kernel draws the same stream") {
  on_every_target([](Target target) {
    RandomWords out(64);
    Kernel(target,
           "__global__ void f(unsigned* out) { out[threadIdx.x] = jitrun::rng(0, threadIdx.x)(); }")
        .launch({.grid = 1, .block = 64}, out);
    CHECK(out[0] == 0x6627e8d5);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
