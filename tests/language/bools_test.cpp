// Any byte but 0 in an array of bools is true, as in NumPy.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("bools");

// Three of every four are true.
struct Mask {
  static constexpr long size = 4000, trues = 3000;
  std::vector<std::uint8_t> bytes;

  Mask() {
    for (long k = 0; k < size; ++k) bytes.push_back(std::array{0, 1, 2, 255}[k % 4]);
  }
  View on_host() { return {bytes.data(), DType::bool_, {size}}; }
  // With its bytes as they are, as another library would put them there.
  View at(Target target) {
    if (target != Target::cuda || !has_gpu()) return on_host();
    on_gpu = to_device(bytes);
    return View::device(on_gpu->view().data(), DType::bool_, {size});
  }
  std::optional<Array> on_gpu;
};

TEST_CASE("in a jit function") {
  const char* const counts[] = {"s += m[i];",
                                "s += m.data()[i] == true;",
                                "s += 1 - !m[i];",
                                "s += m[i] & m[1];",
                                "s += m[i] ? 1 : 0;",
                                "const bool& b = m[i]; s += b;",
                                "bool b = m[i]; s += b;",
                                "s += get(m, i);",
                                "s += GET(i);",
                                "m[i] ^= true; s += 1 - m[i];",
                                "m[i] &= true; s += m[i];"};
  on_every_target([&](Target target) {
    for (const char* count : counts) {
      CAPTURE(count);
      const Kernel kernel(target, fmt::format(R"(
        #define GET(i) m[i]
        template <class T> long get(ndarray<T> m, long i) {{ return m[i]; }}
        [[jit]] long f(ndarray<bool> m) {{ long s = 0; for (auto i : prange(m.size())) {{ {} }} return s; }})",
                                              count));
      Mask mask;
      CHECK(kernel(mask.at(target)).value<long>() == Mask::trues);
    }
  });
}

TEST_CASE("in array functions") {
  on_every_target([](Target target) {
    Mask mask;
    const View m = mask.at(target);
    const View trues = m.on_device()
                           ? View::device(static_cast<char*>(m.data()) + 1, DType::bool_, {3})
                           : View(static_cast<char*>(m.data()) + 1, DType::bool_, {3});
    CHECK(
        Kernel(target, "[[reduce]] bool f(bool a, bool b) { return a & b; }")(trues).value<bool>());
    for (const char* source : {"[[vectorize]] long f(long b) { return b; }",
                               "[[vectorize]] long f(bool b) { return b; }",
                               "[[stencil]] long f(jitrun::window<bool> m) { return m(0); }"}) {
      const auto ones = to_vector<long>(Kernel(target, source)(m).array());
      CHECK(std::accumulate(ones.begin(), ones.end(), 0L) == Mask::trues);
    }
  });
}

TEST_CASE("in a __global__ kernel") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        "__global__ void f(const bool* m, int* s) { atomicAdd(s, m[blockIdx.x * "
                        "100 + threadIdx.x]); }");
    Mask mask;
    std::vector<int> s(1);
    kernel.launch({40, 100}, mask.on_host(), s);
    CHECK(s[0] == Mask::trues);
    CHECK(mask.bytes[3] == 255);
    if (target != Target::cuda) return;
    kernel.launch({40, 100}, to_device(mask.on_host()), s);
    CHECK(s[0] == 2 * Mask::trues);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
