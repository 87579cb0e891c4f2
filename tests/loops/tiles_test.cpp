// Nests that run in tiles or in patches.
#include "tests/loops/matrix.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("tiles");

// Too small for tiles; no tile divides them; enough for a GPU's large tiles.
constexpr Size tile_sizes[] = {
    {5, 7, 3}, {90, 70, 0}, {203, 261, 131}, {413, 397, 9}, {1500, 1409, 17}};

using Element = std::function<float(float old, std::span<const float> a, std::span<const float> b)>;
using Region = std::function<bool(std::int64_t i, std::int64_t j)>;

// The kernel takes a(i, k), b(j, k) and c(i, j). Its `b` is also passed as a transposed view.
void check_tiled(
    const char* source, const Element& element,
    const Region& region = [](auto, auto) { return true; }) {
  on_targets({Target::parallel, cuda}, [&](Target target) {
    const Kernel kernel(target, source);
    for (const auto [rows, columns, depth] : tile_sizes) {
      CAPTURE(rows);
      auto a = Matrix<>::random(rows, depth);
      auto b = Matrix<>::random(columns, depth, 3);
      auto c = Matrix<>::random(rows, columns);
      if (rows == tile_sizes[0].rows)
        CHECK_HAS(kernel.inspect(Listing::loops, a.view(), b.view(), c.view()), "in tiles");
      Matrix<> expected = c;
      Matrix<> turned(depth, columns);
      for (std::int64_t j = 0; j < columns; ++j) {
        for (std::int64_t k = 0; k < depth; ++k) turned(k, j) = b(j, k);
        for (std::int64_t i = 0; i < rows; ++i) {
          if (!region(i, j)) continue;
          expected(i, j) = element(c(i, j), std::span(a.values).subspan(i * depth, depth),
                                   std::span(b.values).subspan(j * depth, depth));
        }
      }
      Matrix<> other = c;
      kernel(a.view(), b.view(), c.view());
      CHECK(c.values == expected.values);
      kernel(a.view(), turned.transposed(), other.view());
      CHECK(other.values == expected.values);
    }
  });
}

float dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

TEST_CASE("a product with a local sum") {
  check_tiled(R"(
    void f(ndarray<const float, 2> a, ndarray<const float, 2> b, ndarray<float, 2> c) {
      for (int i = 0; i < c.shape(0); ++i)
        for (int j = 0; j < c.shape(1); ++j) {
          float sum = 0;
          for (int k = 0; k < a.shape(1); ++k) sum += a(i, k) * b(j, k);
          c(i, j) = 2 * sum + c(i, j);
        }
    })",
              [](float old, auto a, auto b) { return (2 * dot(a, b)) + old; });
}

TEST_CASE("other arithmetic, with two running values whose order matters") {
  check_tiled(R"(
    void f(ndarray<const float, 2> a, ndarray<const float, 2> b, ndarray<float, 2> c) {
      for (auto i : prange(c.shape(0)))
        for (auto j : prange(c.shape(1))) {
          double farthest = -1;
          int where = -1;
          for (int k = a.shape(1) - 1; k >= 0; --k) {
            const float gap = fabsf(a(i, k) - b(j, k));
            if (gap > farthest) { farthest = gap; where = k; }
          }
          c(i, j) = farthest + 100 * where;
        }
    })",
              [](float, auto a, auto b) {
                float farthest = -1;
                int where = -1;
                for (int k = 0; k < std::ssize(a); ++k) {
                  if (std::abs(a[k] - b[k]) < farthest) continue;
                  farthest = std::abs(a[k] - b[k]);
                  where = k;
                }
                return farthest + static_cast<float>(100 * where);
              });
}

TEST_CASE("columns inside the depth, with bounds that move with the row") {
  check_tiled(
      R"(
    void f(ndarray<const float, 2> a, ndarray<const float, 2> b, ndarray<float, 2> c) {
      const int rows = min(c.shape(0), c.shape(1));
      for (int i = 0; i < rows; ++i) {
        for (int j = 2; j < i; ++j) c[i][j] *= 3;
        for (int k = 0; k < a.shape(1); ++k)
          for (int j = 2; j < i; ++j) c[i][j] -= a[i][k] * b[j][k];
      }
      for (int i = rows; i < c.shape(0); ++i)
        for (int j = 2; j < c.shape(1); ++j) {
          c[i][j] *= 3;
          for (int k = 0; k < a.shape(1); ++k) c[i][j] -= a[i][k] * b[j][k];
        }
    })",
      [](float old, auto a, auto b) { return (3 * old) - dot(a, b); },
      [](auto i, auto j) { return 2 <= j && j < i; });
}

TEST_CASE("a product whose output is its input keeps its order") {
  on_targets({Target::parallel, cuda}, [](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<const unsigned, 2> a, ndarray<unsigned, 2> c) {
        for (int i = 0; i < c.shape(0); ++i)
          for (int j = 0; j < c.shape(1); ++j) {
            unsigned sum = 0;
            for (int k = 0; k < 16; ++k) sum += a(i, k) * a(k, j);
            c(i, j) = sum;
          }
      })");
    auto a = Matrix<unsigned>::random(260, 260);
    Matrix<unsigned> expected = a;
    for (int n = 0; n < 260 * 260; ++n) {
      unsigned sum = 0;
      for (int k = 0; k < 16; ++k) sum += expected(n / 260, k) * expected(k, n % 260);
      expected.values[n] = sum;
    }
    kernel(a.view(), a.view());
    CHECK(a.values == expected.values);
  });
}

TEST_CASE("transposes that write across rows, and that read across them") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<const float, 2> a, ndarray<float, 2> b, ndarray<float, 2> c) {
        for (auto i : prange(a.shape(0)))
          for (auto j : prange(a.shape(1))) b(j, i) = a(i, j) + i;
        for (auto i : prange(a.shape(0)))
          for (auto j : prange(a.shape(1))) c(i, j) = b(j, i) - i;
      })");
    for (const Size size : {Size{3, 5}, Size{701, 997}, Size{50021, 7}, Size{5, 70001}}) {
      auto a = Matrix<>::random(size.rows, size.columns);
      Matrix<> b(size.columns, size.rows);
      Matrix<> c(size.rows, size.columns);
      CHECK_HAS(kernel.inspect(Listing::loops, a.view(), b.view(), c.view()), "patches");
      kernel(a.view(), b.view(), c.view());
      CHECK(b(4, 2) == a(2, 4) + 2);
      CHECK(c.values == a.values);
    }
  });
}

}  // namespace
}  // namespace jitrun::test
