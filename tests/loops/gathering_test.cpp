// Atomic updates that go to private copies first.
#include "tests/loops/matrix.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("gathering");

std::vector<int> keys_below(int bins, std::size_t count = 1'000'003) {
  std::minstd_rand dice(bins);
  std::vector<int> keys(count);
  for (int& key : keys) key = static_cast<int>(dice() % bins);
  return keys;
}

TEST_CASE("each operator adds to what the arrays held") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void count(int* middle, int key) { atomicSub(middle + key, 1); }
      void f(ndarray<const int> keys, int* counts, ndarray<double> sums, ndarray<float> least,
             ndarray<uint64_t> bits) {
        int* middle = counts + 1;
        for (auto i : prange(keys.size())) {
          count(middle, keys[i] - 1);
          atomicAdd(&sums[keys[i]], i % 5);
          if (i % 2) atomicMin(&least[keys[i]], 90 - i % 1000);
          atomicAnd(&bits[keys[i]], ~(uint64_t{1} << keys[i] % 64));
        }
      })");
    for (const int bins : {2, 256, 1500, 200'000}) {
      CAPTURE(bins);
      const std::vector<int> keys = keys_below(bins);
      auto expected = std::tuple(std::vector(bins, 3), std::vector(bins, 0.5),
                                 std::vector(bins, 7.0F), std::vector(bins, ~std::uint64_t{4}));
      auto [counts, sums, least, bits] = expected;
      for (int i = 0; i < std::ssize(keys); ++i) {
        --std::get<0>(expected)[keys[i]];
        std::get<1>(expected)[keys[i]] += i % 5;
        float& low = std::get<2>(expected)[keys[i]];
        if (i % 2 != 0) low = std::min(low, static_cast<float>(90 - (i % 1000)));
        std::get<3>(expected)[keys[i]] &= ~(std::uint64_t{1} << (keys[i] % 64));
      }
      CHECK_HAS(kernel.inspect(Listing::loops, keys, counts, sums, least, bits),
                "of middle gathered", "of sums gathered", "of least gathered", "of bits gathered");
      kernel(keys, counts, sums, least, bits);
      CHECK((std::tie(counts, sums, least, bits) == expected));
    }
  });
}

TEST_CASE("bins with gaps between them") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<const int> keys, ndarray<int> counts) {
        for (auto i : prange(keys.size())) atomicAdd(&counts[keys[i]], 1);
      })");
    const std::vector<int> keys = keys_below(50);
    std::vector<int> counts(100);
    std::vector<int> expected(100);
    for (const std::size_t key : keys) ++expected[2 * key];
    kernel(keys, View(counts.data(), {50}, {2 * sizeof(int)}));
    CHECK(counts == expected);
  });
}

TEST_CASE("an update whose old value is used is not put off") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<int> next, ndarray<int> tickets) {
        for (auto i : prange(tickets.size())) tickets[i] = atomicAdd(&next[0], 1);
      })");
    std::vector<int> next(1);
    std::vector<int> tickets(300'000);
    kernel(next, tickets);
    std::ranges::sort(tickets);
    CHECK(tickets == iota<int>(tickets.size()));
  });
}

TEST_CASE("rows added to their groups, by an inner loop") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<const int> keys, ndarray<const float, 2> x, ndarray<float, 2> sums) {
        for (auto i : prange(keys.size())) {
          const int key = keys[i];
          for (auto j : prange(x.shape(1))) atomicAdd(&sums(key, j), x(i, j));
        }
      })");
    for (const std::int64_t width : {3, 70}) {
      auto x = Matrix<>::random(60'001, width);
      const std::vector<int> keys = keys_below(11, x.rows);
      Matrix<> sums(11, width);
      Matrix<> expected = sums;
      for (std::int64_t k = 0; k < x.rows * width; ++k)
        expected(keys[k / width], k % width) += x.values[k];
      kernel(keys, x.view(), sums.view());
      CHECK(sums.values == expected.values);
    }
  });
}

}  // namespace
}  // namespace jitrun::test
