// Code that LLVM 22 or NVRTC 13 gets wrong unless jitrun steers it. g++ gives the right answers.

#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("errata");

// Each is the body of a function of `unsigned* a, unsigned* b, unsigned* c, int n`. The arrays have
// 1,024 elements that count from 0, and n is 300.
constexpr const char* miscompiled[] = {
    // A masked load sinks below a masked store.
    "for (auto i : prange(n)) { unsigned old = 1; if (c[i] % 3) { old = a[i]; a[i] = 0; } b[i] = "
    "old; }",
    "for (int i = 0; i < n; ++i) { unsigned old = 1; if (c[i] % 3) { old = a[i]; a[i] = 0; } b[i] "
    "= old; }",
    // A narrow counter is taken not to wrap.
    "for (int i = 0; i < n; ++i) a[i] = b[i % 512] + b[i % 8];",
    "for (unsigned i = 0; i < uint64_t(n) + c[0]; ++i) a[i] += b[i % 4];",
    "unsigned t[4] = {}; int k = 0; for (unsigned i = 0; i <= n; ++i) t[++k & 3] += b[i]; "
    "memcpy(a, t, sizeof t);",
    // A counter takes one step too many.
    "for (int last = 0; last < n; ++last) c[last] = count_to(a, b, last);",
    // A count down by a step that is not constant is taken to go up.
    "for (uint64_t i = unsigned(n), by = 1 + (uint8_t(c[3] + 1) & 3); i > 3; i -= by) a[i] = b[i] "
    "= 1;",
    // A conditional merge of bits gets the wrong truth table.
    "for (auto i : prange(n)) { const unsigned x = b[i] * 77777, y = c[i] * 12345; a[i] = c[i] % 4 "
    "? (x & 0x3f3) | (y & ~0x3f3u) : y; }",
    // A shift that follows a fill is dropped.
    "for (int i = 0; i < 40; ++i) a[i] = 0; for (int i = 0; i < 40; ++i) a[i] = a[i + 8];",
    // A store is forwarded past a narrower one.
    "for (int i = 0; i < n; ++i) { ((unsigned char*)&a[i])[1] = 7; a[i + 1] = a[i] + 1; }",
    // One call's __restrict is applied to the next.
    "b[0] = read_after_writes(a, a + c[0], n);",
    // An infinity less itself is folded to a NaN.
    "a[0] = fdim(INFINITY, INFINITY) == 0 && fdimf(INFINITY, INFINITY) == 0;",
};

constexpr const char* errata_helpers = R"(
  __attribute__((noinline)) long count_to(const unsigned* from, unsigned* __restrict to, long last) {
    long i = 0;
    for (bool more = true; more; i += more) { more = i < last; to[i] = from[i] + 1; }
    return i;
  }
  inline bool write_or_read(unsigned* __restrict in, unsigned* __restrict out, bool writes, unsigned& value) {
    if (writes) *out = 42; else value = *in;
    return writes;
  }
  __attribute__((noinline)) unsigned read_after_writes(unsigned* in, unsigned* out, int writes) {
    unsigned value = *in = 7;
    for (int k = 0; write_or_read(in, out, k < writes, value);) ++k;
    return value;
  })";

std::string errata_kernel(std::size_t number) {
  return fmt::format("void f{}(unsigned* a, unsigned* b, unsigned* c, int n) {{ {} }}\n", number,
                     miscompiled[number]);
}

TEST_CASE("on every instruction set") {
  std::string program = errata_helpers;
  for (std::size_t k = 0; k < std::size(miscompiled); ++k)
    program += errata_kernel(k) + fmt::format("extern \"C\" {{ auto g{0} = f{0}; }}\n", k);
  const Reference reference(program);
  const Scratch scratch;
  for (std::size_t k = 0; k < std::size(miscompiled); ++k) {
    CAPTURE(miscompiled[k]);
    std::array arrays{iota<unsigned>(1024), iota<unsigned>(1024), iota<unsigned>(1024)};
    reference.get<void (*)(unsigned*, unsigned*, unsigned*, int)>(fmt::format("g{}", k))(
        arrays[0].data(), arrays[1].data(), arrays[2].data(), 300);
    std::vector<std::string> command{"run",
                                     scratch.write("k.cpp", errata_helpers + errata_kernel(k)),
                                     "--entry", fmt::format("f{}", k), "n=300"};
    for (int array = 0; array < 3; ++array) {
      const char name = "abc"[array];
      command.insert(command.end(), {fmt::format("{}=arange:1024", name), "--expect",
                                     fmt::format("{}={}", name, fmt::join(arrays[array], ","))});
    }
    for (const char* request : {"avx512", "avx512,always", "avx2", "avx2,always", "sse4"}) {
      const Finished run = run_jitrun(command, {{"JITRUN_SIMD", request}});
      INFO(request, "\n", run.err);
      CHECK(run.status == 0);
    }
  }
}

TEST_CASE("NVRTC's read-only cache is not used for what a thread has written") {
  on_cuda([] {
    const Kernel kernel(
        cuda, R"(void f(ndarray<const int> in, ndarray<int> out, ndarray<int> seen, int skip) {
      for (auto i : prange(seen.size())) { out[i + skip] = 5; seen[i] = i & 1 ? in[i + skip] : out[i + skip]; } })");
    const std::vector<int> in(4, 9);
    std::vector<int> out(4), seen(4);
    CHECK(!has(kernel.inspect(Listing::ptx, in, out, seen, 0), "ld.global.nc"));
    const Kernel copy(cuda,
                      "void f(ndarray<const int> in, ndarray<int> out) { for (auto i : prange(4)) "
                      "out[3 - i] += in[i]; }");
    CHECK_HAS(copy.inspect(Listing::ptx, in, out), "ld.global.nc");
    kernel(in, out, seen, 0);
    CHECK(seen == std::vector{5, 9, 5, 9});
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
