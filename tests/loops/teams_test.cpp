// Inner loops that are spread over a GPU's teams or a CPU's lanes.
#include <cmath>

#include "tests/loops/matrix.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("teams");

// From no team to one that spans many blocks, along rows and down columns.
constexpr Size team_sizes[] = {{1, 0},     {3, 5},      {1001, 9},   {700, 37},  {301, 700},
                               {37, 5003}, {3, 300007}, {40001, 33}, {300007, 3}};

template <class Check>
void at_each_size(Check check) {
  for (const Size& size : team_sizes) {
    CAPTURE(size.rows);
    CAPTURE(size.columns);
    check(Matrix<>::random(size.rows, size.columns));
  }
}

TEST_CASE("several passes over a row, in place, through a helper") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      template <class Row> float total(Row row) {
        float sum = 0;
        for (auto j : prange(row.size())) sum += row[j];
        return sum;
      }
      void f(ndarray<float, 2> x) {
        for (auto i : prange(x.shape(0))) {
          float top = -99;
          for (int j = 0; j < x.shape(1); ++j) top = max(top, x(i, j));
          for (int j = 0; j < x.shape(1); ++j) x(i, j) -= top;
          const float sum = total(x[i]);
          for (int j = x.shape(1) - 1; j >= 0; j -= 2) x(i, j) += sum;
        }
      })");
    at_each_size([&](Matrix<> x) {
      Matrix<> expected = x;
      for (std::int64_t i = 0; i < x.rows; ++i) {
        float top = -99;
        float sum = 0;
        for (std::int64_t j = 0; j < x.columns; ++j) top = std::max(top, x(i, j));
        for (std::int64_t j = 0; j < x.columns; ++j) sum += expected(i, j) -= top;
        for (std::int64_t j = x.columns - 1; j >= 0; j -= 2) expected(i, j) += sum;
      }
      kernel(x.view());
      CHECK(x.values == expected.values);
    });
  });
}

TEST_CASE("sums down columns, with a reduction of the outer loop or without") {
  on_every_target([](Target target) {
    constexpr const char* source = R"(
      double f(ndarray<const float, 2> x, ndarray<float> sums) {
        double all = 0;
        for (int j = 0; j < x.shape(1); ++j) {
          float sum = 7;
          for (int i = 0; i < x.shape(0); ++i) sum += x(i, j);
          sums[j] = sum;
          if constexpr (ALL) all += sum;
        }
        return all;
      })";
    const Kernel alone(target, source, {{"defines", "ALL=0"}});
    const Kernel with_total(target, source, {{"defines", "ALL=1"}});
    at_each_size([&](Matrix<> x) {
      std::vector<float> expected(x.columns, 7);
      for (std::size_t k = 0; k < x.values.size(); ++k) expected[k % x.columns] += x.values[k];
      std::vector<float> sums(x.columns);
      alone(x.view(), sums);
      CHECK(sums == expected);
      CHECK(with_total(x.view(), sums).value<double>() ==
            std::accumulate(expected.begin(), expected.end(), 0.0));
    });
  });
}

TEST_CASE("a search finds the first of equal values, or the last") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<const float, 2> x, ndarray<int, 2> places) {
        for (int i = 0; i < x.shape(0); ++i) {
          float top = -99, bottom = 99;
          int first = -1, last = -1;
          for (int j = 0; j < x.shape(1); ++j) {
            if (x(i, j) > top) { top = x(i, j); first = j; }
            if (x(i, j) <= bottom) { last = j; bottom = x(i, j); }
          }
          places(i, 0) = first;
          places(i, 1) = last;
        }
      })");
    at_each_size([&](Matrix<> x) {
      Matrix<int> expected(x.rows, 2, -1);
      for (std::int64_t i = 0; i < x.rows && x.columns > 0; ++i) {
        const std::span row(&x(i, 0), x.columns);
        expected(i, 0) = static_cast<int>(std::ranges::max_element(row) - row.begin());
        expected(i, 1) =
            static_cast<int>(row.rend() - std::ranges::min_element(row.rbegin(), row.rend()) - 1);
      }
      Matrix<int> places(x.rows, 2);
      kernel(x.view(), places.view());
      CHECK(places.values == expected.values);
    });
  });
}

// Terms of many sizes, so that any other order of adding shows.
Matrix<> rough(Matrix<> x) {
  for (std::size_t k = 0; k < x.values.size(); ++k)
    x.values[k] = std::ldexp(x.values[k] + 0.1F, static_cast<int>(k * 7 % 19));
  return x;
}

std::vector<float> sums_in_order(Matrix<>& x) {
  std::vector<float> sums(x.rows, 1);
  for (std::size_t k = 0; k < x.values.size(); ++k) sums[k / x.columns] += x.values[k];
  return sums;
}

constexpr const char* row_sums = R"(
  void f(ndarray<const float, 2> x, ndarray<float> sums) {
    for (auto i : prange(x.shape(0))) {
      float sum = 1;
      for (auto j : prange(x.shape(1))) sum += x(i, j);
      sums[i] = sum;
    }
  })";

TEST_CASE("a sum in an element keeps its order") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void f(ndarray<const float, 2> x, ndarray<float> rows, ndarray<float> columns) {
        for (int i = 0; i < x.shape(0); ++i)
          for (int j = 0; j < x.shape(1); ++j) rows[i] += x(i, j);
        for (int j = 0; j < x.shape(1); ++j)
          for (int i = 0; i < x.shape(0); ++i) columns[j] = columns[j] - 0.3 * x(i, j);
      })",
                        {{"fma", false}});
    at_each_size([&](const Matrix<>& whole) {
      Matrix<> x = rough(whole);
      std::vector<float> rows(x.rows, 1);
      std::vector<float> columns(x.columns);
      std::vector<float> expected(x.columns);
      for (std::size_t k = 0; k < x.values.size(); ++k) {
        const double term = 0.3 * x.values[k];
        expected[k % x.columns] = static_cast<float>(expected[k % x.columns] - term);
      }
      kernel(x.view(), rows, columns);
      CHECK(rows == sums_in_order(x));
      CHECK(columns == expected);
    });
  });
}

TEST_CASE("reorder=false keeps the written order, and so does fma=false") {
  on_every_target([](Target target) {
    for (const char* option : {"reorder", "fma"}) {
      Matrix<> x = rough(Matrix<>::random(50, 3001));
      std::vector<float> sums(x.rows);
      const Kernel kernel(target, row_sums, {{option, false}});
      kernel(x.view(), sums);
      CHECK(sums == sums_in_order(x));
    }
  });
}

TEST_CASE("a reordered sum has the same bits with any thread count, and wherever its arrays are") {
  Matrix<> x = rough(Matrix<>::random(3000, 3001));
  const auto sums_by = [&](const Kernel& kernel, const auto& input) {
    std::vector<float> sums(x.rows);
    kernel(input, sums);
    return sums;
  };
  CHECK(sums_by(Kernel(Target::parallel, row_sums, {{"threads", 1}}), x.view()) ==
        sums_by(Kernel(Target::parallel, row_sums, {{"threads", 5}}), x.view()));
  on_cuda([&] {
    const Kernel kernel(cuda, row_sums);
    const std::vector<float> from_host = sums_by(kernel, x.view());
    CHECK(sums_by(kernel, to_device(x.view())) == from_host);
  });
}

TEST_CASE("rows that are read again and again") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      long f(ndarray<const short, 2> points, ndarray<const short, 2> centres, ndarray<int> least) {
        long total = 0;
        for (int i = 1; i < points.shape(0); ++i) {
          least[i] = 1 << 30;
          for (int c = 0; c < centres.shape(0); ++c) {
            int sum = 0;
            for (int k = 0; k < points.shape(1); ++k) sum += abs(points(i, k) - centres(c, k));
            least[i] = min(least[i], sum);
          }
          total += least[i];
        }
        return total;
      })");
    for (const std::int64_t width : {1, 31, 64, 301}) {
      auto points = Matrix<short>::random(20011, width);
      auto centres = Matrix<short>::random(3, width);
      std::vector<int> expected(points.rows, 1 << 30);
      expected[0] = 0;
      for (std::int64_t k = centres.rows; k < points.rows * centres.rows; ++k) {
        const std::int64_t i = k / centres.rows;
        int sum = 0;
        for (int j = 0; j < width; ++j)
          sum += std::abs(points(i, j) - centres(k % centres.rows, j));
        expected[i] = std::min(expected[i], sum);
      }
      std::vector<int> least(points.rows);
      CHECK(kernel(points.view(), centres.view(), least).value<long>() ==
            std::accumulate(expected.begin(), expected.end(), 0L));
      CHECK(least == expected);
    }
  });
}

TEST_CASE("a row is not staged beside one that is read only once") {
  on_cuda([] {
    const auto listing = [](const char* matrix) {
      const Kernel kernel(cuda, R"(
        void f(ndarray<const float, 3> a, ndarray<const float, 2> x, ndarray<float> sums) {
          for (int k = 0; k < x.shape(0); ++k) {
            float sum = 0;
            for (int i = 0; i < a.shape(1); ++i)
              for (int j = 0; j < x.shape(1); ++j) sum += a(MATRIX, i, j) * x(k, j);
            sums[k] = sum;
          }
        })",
                          {{"defines", matrix}});
      Matrix<> x(2, 2);
      std::vector<float> sums(2);
      return kernel.inspect(Listing::loops, View(x.values.data(), {2, 1, 2}), x.view(), sums);
    };
    CHECK_HAS(listing("MATRIX=0"), "rows of x staged");
    CHECK(!has(listing("MATRIX=k"), "staged"));
  });
}

constexpr const char* checked_rows = R"(
  void f(ndarray<const float, 2> x, ndarray<float> sums, int extra) {
    for (auto i : prange(x.shape(0))) {
      float sum = 0;
      for (auto j : prange(x.shape(1) + extra)) {
        assert(x(i, j) < 50);
        sum += x(i, j);
      }
      sums[i] = sum;
    }
  })";

TEST_CASE("an assert fails within a spread loop, and the next call works") {
  on_every_target([](Target target) {
    const Kernel kernel(target, checked_rows);
    for (const std::int64_t width : {20, 200, 20000}) {
      Matrix<> x(70, width, 1);
      std::vector<float> sums(x.rows);
      kernel(x.view(), sums, 0);
      CHECK(sums == std::vector<float>(x.rows, static_cast<float>(width)));
      x(41, 13) = 50;
      CHECK_FAILS(KernelError, kernel(x.view(), sums, 0), ":6: assertion failed");
    }
  });
}

TEST_CASE("boundscheck sees an inner loop's index") {
  on_every_target([](Target target) {
    const Kernel kernel(target, checked_rows, {{"boundscheck", true}});
    Matrix<> x(1, 500);
    std::vector<float> sums(1);
    kernel(x.view(), sums, 0);
    CHECK_FAILS(KernelError, kernel(x.view(), sums, 1), "500");
  });
}

TEST_CASE("where rows turn out short, neighbouring ones can still share a vector") {
  Matrix<> x(2, 2);
  std::vector<float> sums(2);
  const auto has_gang = [&](bool reorder) {
    const Kernel kernel(Target::parallel, R"(
      void f(ndarray<const float, 2> x, ndarray<float> sums) {
        for (int i = 0; i < x.shape(0); ++i) {
          float sum = 0;
          for (int j = 0; j < x.shape(1); ++j) sum += expf(x(i, j));
          sums[i] = sum;
        }
      })",
                        {{"reorder", reorder}});
    return has(kernel.inspect(Listing::loops, x.view(), sums), "widened");
  };
  CHECK(has_gang(true) == has_gang(false));
}

TEST_CASE("the listing gives each inner loop's schedule, or why it has none") {
  Matrix<> x(2, 2);
  std::vector<float> sums(2);
  const auto listing = [&](Target target, Options options = {}) {
    return Kernel(target, row_sums, std::move(options)).inspect(Listing::loops, x.view(), sums);
  };
  CHECK_HAS(listing(Target::parallel), "its reductions may be reordered; vectorised");
  CHECK_HAS(listing(Target::parallel, {{"reorder", false}}), "in order, because reorder is false");
  CHECK_HAS(listing(Target::parallel, {{"racecheck", true}}), "in order, because checks are on");
  on_cuda([&] { CHECK_HAS(listing(cuda), "a team of threads", "dealt out to the team"); });
}

}  // namespace
}  // namespace jitrun::test
