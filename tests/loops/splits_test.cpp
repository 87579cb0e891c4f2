// Nests that are split, or whose loops are exchanged.
#include "tests/loops/matrix.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("splits");

constexpr Size split_sizes[] = {{0, 4}, {4, 0}, {1, 1}, {3, 5003}, {2003, 7}, {301, 257}};

// Runs `f(a, by_row, by_column)` at each size, and `reference` on copies of its arrays.
template <class Reference>
void check_split(const char* source, const char* change, Reference reference) {
  on_every_target([&](Target target) {
    const Kernel kernel(target, source, {{"fma", false}, {"reorder", true}});
    for (const auto& [rows, columns, depth] : split_sizes) {
      CAPTURE(rows);
      Matrix<> a = Matrix<>::random(rows, columns, 2);
      std::vector<float> by_row = Matrix<>::random(rows, 1, 2).values;
      std::vector<float> by_column = Matrix<>::random(1, columns, 2).values;
      auto expected = std::tuple(a, by_row, by_column);
      std::apply(reference, expected);
      if (target == cuda && rows == 0)
        CHECK_HAS(kernel.inspect(Listing::loops, a.view(), by_row, by_column), change);
      kernel(a.view(), by_row, by_column);
      CHECK(a.values == std::get<0>(expected).values);
      CHECK(by_row == std::get<1>(expected));
      CHECK(by_column == std::get<2>(expected));
    }
  });
}

TEST_CASE("rows that each update all columns do so in order") {
  check_split(R"(
    void f(ndarray<float, 2> a, ndarray<float> w, ndarray<float> y) {
      for (int i = a.shape(0) - 1; i >= 0; --i) {
        if (w[i] == 0) continue;
        const auto row = a[i];
        for (auto j : prange(y.size())) y[j] = y[j] * 0.7f + row[j] / w[i];
      }
    })",
              ":3:7: exchanged", [](Matrix<>& a, auto& w, auto& y) {
                for (std::int64_t i = a.rows - 1; i >= 0; --i) {
                  for (int j = 0; j < a.columns && w[i] != 0; ++j)
                    y[j] = (y[j] * 0.7F) + (a(i, j) / w[i]);
                }
              });
}

TEST_CASE("a number that a row computes reaches its updates") {
  check_split(R"(
    template <class T> void atax(ndarray<T, 2> a, ndarray<T> dots, ndarray<T> y) {
      for (size_t i = 1; i < a.shape(0); ++i) {
        int count = 0;
        dots[i] = 0;
        for (int j = 0; j < a.shape(1); ++j) count += a(i, j) > 0;
        for (int j = 0; j < a.shape(1); ++j) dots[i] += a(i, j);
        for (int j = 0; j < a.shape(1); ++j) y[j] += a(i, j) * dots[i] + count;
        count = -1;
      }
    }
    [[jit]] void f(ndarray<float, 2> a, ndarray<float> w, ndarray<float> y) { atax(a, w, y); })",
              ":3:7: split: the updates of 'y'", [](Matrix<>& a, auto& dots, auto& y) {
                for (int i = 1; i < a.rows; ++i) {
                  float count = 0;
                  dots[i] = 0;
                  for (int j = 0; j < a.columns; ++j) {
                    count += a(i, j) > 0 ? 1 : 0;
                    dots[i] += a(i, j);
                  }
                  for (int j = 0; j < a.columns; ++j) y[j] += (a(i, j) * dots[i]) + count;
                }
              });
}

TEST_CASE("one inner loop that sums both ways, and the lines after it") {
  check_split(R"(
    void f(ndarray<float, 2> a, ndarray<float> q, ndarray<float> s) {
      for (int i = 0; i < a.shape(0); ++i) {
        for (int j = 0; j < a.shape(1); ++j) {
          const float twice = 2 * a(i, j);
          s[j] += twice +
                  __LINE__;
          q[i] += twice + __LINE__;
        }
      }
      for (auto j : prange(s.size())) s[j] -= __LINE__;
    })",
              "split: the updates of 's'", [](Matrix<>& a, auto& q, auto& s) {
                for (std::size_t k = 0; k < a.values.size(); ++k) {
                  s[k % a.columns] += (2 * a.values[k]) + 7;
                  q[k / a.columns] += (2 * a.values[k]) + 8;
                }
                for (float& sum : s) sum -= 11;
              });
}

TEST_CASE("a product with its depth outermost gets tiles") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      #define EACH(i, n) for (int i = 0; i < n; ++i)
      void f(ndarray<const float, 2> a, ndarray<float, 2> c) {
        EACH(k, a.shape(0)) EACH(i, c.shape(0)) EACH(j, c.shape(1)) c(i, j) += a(k, i) * a(k, j);
      })");
    Matrix<> a = Matrix<>::random(70, 301);
    Matrix<> c(301, 301);
    Matrix<> expected = c;
    for (int k = 0; k < a.rows; ++k) {
      for (std::size_t at = 0; at < c.values.size(); ++at)
        expected.values[at] += a(k, static_cast<int>(at / 301)) * a(k, static_cast<int>(at % 301));
    }
    if (target == cuda)
      CHECK_HAS(kernel.inspect(Listing::loops, a.view(), c.view()), "exchanged", "in tiles");
    kernel(a.view(), c.view());
    CHECK(c.values == expected.values);
  });
}

TEST_CASE("a product in a scratch array, of the iteration's or of the caller's") {
  constexpr const char* source = R"(
    void f(ndarray<float, 3> a, ndarray<const float, 2> b, float* given) {
      const int n = b.shape(0);
      for (int r = 0; r < a.shape(0); ++r)
        for (int q = 1; q < a.shape(1); ++q) {
          DECLARATION;
          for (int p = 0; p < n; ++p) {
            START;
            for (int s = 0; s < n; ++s) SUM[p] += a(r, q, s) * b(s, p);
          }
          for (int p = 0; p < n; ++p) a(r, q, p) = SUM[p];
        }
    })";
  const std::vector<std::vector<std::string>> variants{
      {"DECLARATION=float own[100]", "START=own[p] = 0", "SUM=own"},
      {"DECLARATION=float own[100] = {0}", "START=", "SUM=own"},
      {"DECLARATION=float own[40000]", "START=own[p] = 0", "SUM=own"},  // Too large to expand.
      {"DECLARATION=", "START=given[p] = 0", "SUM=given"}};
  constexpr std::int64_t planes = 50, rows = 41, n = 67;
  Matrix<> b = Matrix<>::random(n, n);
  Matrix<> start = Matrix<>::random(planes * rows, n);
  Matrix<> expected = start;
  for (std::int64_t at = 0; at < planes * rows * n; ++at) {
    if (at / n % rows == 0) continue;
    expected.values[at] = 0;
    for (int s = 0; s < n; ++s) expected.values[at] += start(at / n, s) * b(s, at % n);
  }
  for (const auto& defines : variants) {
    on_every_target([&](Target target) {
      const Kernel kernel(target, source, {{"defines", defines}});
      std::vector<float> a = start.values;
      std::vector<float> given(n);
      const View cube(a.data(), {planes, rows, n});
      if (target != Target::cpu)
        CHECK_HAS(kernel.inspect(Listing::loops, cube, b.view(), given), "is filled", "in tiles");
      kernel(cube, b.view(), given);
      CHECK(a == expected.values);
      if (defines[2] == "SUM=given") CHECK(given == std::vector(a.end() - n, a.end()));
    });
  }
}

TEST_CASE("an index of the scratch array's loop hides nothing beyond that loop") {
  check_split(R"(
    void f(ndarray<float, 2> a, ndarray<float> w, ndarray<float> y) {
      const int p = 1, n = min(y.size(), 40);
      for (int i = p; i < a.shape(0); ++i) {
        for (int p = 0; p < n; ++p) {
          y[p] = 0;
          for (int s = 0; s < n; ++s) y[p] += a(i, s) * p;
        }
        for (int j = 0; j < n; ++j) a(i, j) = y[j] + p;
      }
    })",
              "'y' is filled", [](Matrix<>& a, auto&, auto& y) {
                const std::int64_t n = std::min<std::int64_t>(a.columns, 40);
                for (int i = 1; i < a.rows && n > 0; ++i) {
                  const float sum = std::accumulate(&a(i, 0), &a(i, 0) + n, 0.0F);
                  for (int j = 0; j < n; ++j) a(i, j) = (y[j] = sum * static_cast<float>(j)) + 1;
                }
              });
}

TEST_CASE("another function may use the entry's templates with other types") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      #include <complex>
      template <class T> void steps(ndarray<T, 2> a, ndarray<T, 2> c) {
        for (int i = 0; i < a.shape(0); ++i)
          for (int j = 0; j < a.shape(1); ++j) {
            T sum = 0;
            for (int k = 0; k < a.shape(1); ++k) sum += a(i, k) * a(k, j);
            c(i, j) = sum;
          }
        for (int i = 0; i < a.shape(0); ++i) {
          T twice = c(i, 0);
          twice += twice;
          for (int j = 0; j < a.shape(1); ++j) a(0, j) += twice * c(i, j);
        }
      }
      void by_helper(ndarray<std::complex<float>, 2> a) { steps(a, a); }
      void other(ndarray<std::complex<float>, 2> a) { by_helper(a); }
      [[jit]] void f(ndarray<float, 2> a, ndarray<float, 2> c) { steps(a, c); })");
    Matrix<> a(2, 2, 1);
    Matrix<> c(2, 2);
    kernel(a.view(), c.view());
    CHECK(a.values == std::vector<float>{17, 17, 1, 1});
  });
}

TEST_CASE("what would be wrong or slower is left as it is") {
  const auto is_changed = [](const std::string& row, Options options = {}) {
    const Kernel kernel(cuda,
                        fmt::format(R"(
      float of_host[9];
      struct Counter {{ mutable float n = 0; }};
      void f(ndarray<float, 2> a, ndarray<float> w, ndarray<float> y, int n, int j) {{
        const float large[9000] = {{float(n)}};
        const auto get = [=](int k) {{ return y[k]; }};
        for (auto k : prange(n)) y[k] = 0;
        for (int i = 0; i < w.size(); ++i) {{ {} }}
      }})",
                                    row),
                        std::move(options));
    Matrix<> a(2, 2);
    std::vector<float> w(2), y(2);
    const std::string listing = kernel.inspect(Listing::loops, a.view(), w, y, 2, 0);
    return has(listing, "split") || has(listing, "exchanged");
  };
  const std::string each = "for (int j = 0; j < n; ++j)";
  const std::string update = each + " y[j] += a(i, j) * t;";
  const std::string product = each + " { r[j] = 0; for (int k = 0; k < n; ++k) r[j] += a(i, k); }";
  on_cuda([&] {
    CHECK(is_changed("float t = w[i];" + update));
    CHECK(is_changed("float r[64];" + product + each + " a(i, j) = r[j];"));
    CHECK(is_changed("for (int r = 0; r < 99; ++r) { float t = w[i];" + each + " a(r, j) += t; }"));
    CHECK(!is_changed("float t = HIDDEN;" + update, {{"defines", "HIDDEN=w[j]"}}));
    CHECK(!is_changed("int k = 5; for (int j = 0; j < N; ++j) y[j] += a(i, j);",
                      {{"defines", "N=k"}}));
    CHECK(!is_changed("float t = w[i];" + update, {{"boundscheck", true}}));
    const std::vector<std::string> rows{
        "float t = y[0];" + update,                 // It is updated too.
        "float t = w[i]; w[i] = 0;" + update,       // It is gone by then.
        "float t = 1; w[i + 1] = w[i];" + update,   // The rest is serial.
        "float t = j;" + update,                    // The index would hide it.
        "float t = 1; assert(w[i] > 0);" + update,  // Later rows must not run.
        "float t = 1; if (w[i] < 0) break;" + update,
        "float t = of_host[i];" + update,  // The GPU cannot have these.
        "float t = large[i];" + update,
        "const Counter c; c.n = w[i]; const auto& t = c.n;" + update,
        "float u = w[i]; ++u; const int t = sizeof u;" + update,  // It must stay a constant.
        "float r[64];" + product + each + " { again: a(i, j) = r[j]; }",
        "float r[64];" + product + each + " a(i, j) = [=] { return r[j]; }();",
        each + " { y[j] = 0; for (int k = 0; k < n; ++k) y[j] += a(i, k); }" + each +
            " a(i, j) = get(j);",
        "float t = 0;" + each + " y[j] += a(i, j) * ++t;",
        each + " y[j] += a(i, j) * y[j + 1];",
        each + " y[j] += a(0, j);",  // Steps of time.
        each + " for (int k = 0; k < j; ++k) y[j] += a(i, k);",
        "for (int j = 0; j < i; ++j) y[j] += a(i, j);",
        // A recurrence in a local array, and a scratch array that is not written first.
        "float r[64]; r[0] = 0;" + each + each + " r[j + 1] = r[j] + 1; w[i] = r[9];",
        each + " for (int k = 0; k < n; ++k) y[j] += a(k, j);" + each + " w[i] += y[j];",
    };
    for (const std::string& row : rows) {
      CAPTURE(row);
      CHECK(!is_changed(row));
    }
  });
}

TEST_CASE("a helper that a parallel loop calls makes no temporary array") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(
      void add_rows(ndarray<const float, 2> a, ndarray<float> y) {
        for (int i = 0; i < a.shape(0); ++i) {
          float sum = 0;
          for (int j = 0; j < y.size(); ++j) sum += a(i, j);
          for (int j = 0; j < y.size(); ++j) y[j] += a(i, j) * sum;
        }
      }
      [[jit]] void f(ndarray<const float, 2> a, ndarray<float, 2> y) {
        add_rows(a, y[0]);
        for (auto k : prange(y.shape(0))) add_rows(a, y[k]);
      })");
    Matrix<> a(3, 2, 1);
    Matrix<> y(2, 2);
    kernel(a.view(), y.view());
    CHECK(y.values == std::vector<float>{12, 12, 6, 6});
  });
}

TEST_CASE("a loop that has become parallel is not warned of") {
  on_cuda([] {
    const Kernel kernel(cuda, R"(
      void f(ndarray<const float, 2> a, ndarray<float> q, ndarray<float> s) {
        for (auto j : prange(s.size())) s[j] = 0;
        for (int i = 0; i < q.size(); ++i)
          for (int j = 0; j < s.size(); ++j) { q[i] += a(i, j); s[j] += a(i, j); }
        for (int i = 1; i < q.size(); ++i) q[i] += q[i - 1];
      })");
    Matrix<> a(2, 2);
    std::vector<float> q(2), s(2);
    kernel.compile(a.view(), q, s);
    REQUIRE(kernel.function.warnings().size() == 1);
    CHECK_HAS(kernel.function.warnings()[0], ":6:9:", "runs on the host");
  });
}

}  // namespace
}  // namespace jitrun::test
