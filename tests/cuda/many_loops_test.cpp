// Long runs of loops, which are launched in batches.
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("many_loops");

// Each step moves every cell on by one, so a step that is lost, early or stale shows.
constexpr const char* shifting = R"(
  unsigned f(ndarray<unsigned> a, ndarray<unsigned> b, int steps, int salt, int look, int fail) {
    unsigned seen = 0;
    const int n = a.size();
    for (int t = 0; t < steps; ++t) {
      const unsigned add = salt * t;
      for (auto i : prange(n)) b[i] = a[(i + n - 1) % n] * 3 + add;
      for (auto i : prange(n)) a[i] = b[n - 1 - i] + 1;
      if (t == look) seen = a[5]++;
      assert(t != fail);
    }
    return seen;
  })";

struct Shifted {
  std::vector<unsigned> cells;
  unsigned seen = 0;
};

Shifted shifted(std::vector<unsigned> a, int steps, unsigned salt, int look) {
  unsigned seen = 0;
  for (int t = 0; t < steps; ++t) {
    std::ranges::rotate(a, a.end() - 1);
    std::ranges::reverse(a);
    for (unsigned& cell : a) cell = (cell * 3) + (salt * t) + 1;
    if (t == look) seen = a[5]++;
  }
  return {a, seen};
}

TEST_CASE("calls that repeat a batch, change its arguments, or read an element within it") {
  on_cuda([] {
    need_gpu();
    const Kernel kernel(cuda, shifting);
    for (const std::size_t size : {4099, 4099, 90'001, 7}) {
      for (const auto [steps, salt, look] :
           {std::array{500, 0, -1}, std::array{500, 0, -1}, std::array{1500, 7, 333}}) {
        const Array a = to_device(iota<unsigned>(size));
        const Array b = to_device(iota<unsigned>(size));
        const Shifted expected = shifted(iota<unsigned>(size), steps, salt, look);
        CHECK(kernel(a, b, steps, salt, look, -1).value<unsigned>() == expected.seen);
        CHECK(to_vector<unsigned>(a) == expected.cells);
      }
    }
  });
}

TEST_CASE("the loops before a failure have run") {
  on_cuda([] {
    need_gpu();
    const Array a = to_device(iota<unsigned>(100));
    const Array b = to_device(iota<unsigned>(100));
    CHECK_FAILS(KernelError, Kernel(cuda, shifting)(a, b, 500, 1, -1, 99), "t != fail");
    CHECK(to_vector<unsigned>(a) == shifted(iota<unsigned>(100), 100, 1, -1).cells);
  });
}

}  // namespace
}  // namespace jitrun::test
