// racecheck: what it reports, word for word, and the correct code on which it says nothing.
// The conformance suites run their kernels under it too.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("racecheck");

struct Access {
  const char* kind;
  int line;
  std::string who;
};

std::string race(std::string_view place, const Access& later, const Access& earlier) {
  return fmt::format(
      "k: <source>:{}: data race on {}: nothing orders this {}, in {}, with the {} at <source>:{}, "
      "in {}",
      later.line, place, later.kind, later.who, earlier.kind, earlier.line, earlier.who);
}

std::string thread(int x, int block = 0) {
  return fmt::format("block ({}, 0, 0), thread ({}, 0, 0)", block, x);
}

std::string iteration(int i) { return fmt::format("iteration {}", i); }

// The body starts on line 1, and runs in 2 blocks of 64 threads. `g` is 256 zeros.
std::string kernel_report(std::string_view body, std::string_view helpers = "") {
  const Kernel kernel(
      Target::parallel,
      fmt::format("{} __global__ void k(int* g) {{ __shared__ int s[64]; const int t = "
                  "threadIdx.x, b = blockIdx.x; int* const mine = g + 128 + 64 * b + t; {} }}",
                  helpers, body),
      {{"racecheck", true}});
  std::vector<int> global(256);
  return message_of<KernelError>([&] { kernel.launch({.grid = 2, .block = 64}, global); });
}

// Likewise. `a` is 0 to 99, and `b` is 100 zeros.
std::string loop_report(std::string_view body, Options options = {}) {
  options.push_back({"racecheck", true});
  const Kernel kernel(Target::parallel,
                      fmt::format("void k(ndarray<int> a, int* b) {{ {} }}", body), options);
  std::vector<int> a = iota<int>(100), b(100);
  return message_of<KernelError>([&] { kernel(a, b); });
}

struct Case {
  const char* body;
  std::string report;
  const char* helpers = "";
};

void check_kernels(std::initializer_list<Case> cases) {
  for (const auto& [body, report, helpers] : cases) {
    CAPTURE(body);
    CHECK(kernel_report(body, helpers) == report);
  }
}

TEST_CASE("a plain update of two bins is a race, and an atomic one is not") {
  on_cpu_targets([](Target target) {
    const auto histogram = [&](const char* update) {
      return Kernel(
          target,
          fmt::format("void k(ndarray<int> h) {{\n for (auto i : prange(1000000))\n {}; }}",
                      update),
          {{"racecheck", true}});
    };
    std::vector<int> bins(2);
    const Kernel plain = histogram("h[i % 2] += 1");
    for (int round = 0; round < 2; ++round) {
      CHECK(message_of<KernelError>([&] { plain(bins); }) ==
            race("element 0 of 'h'", {"read", 3, iteration(2)}, {"write", 3, iteration(0)}));
    }
    bins = {0, 0};
    histogram("atomicAdd(&h[i % 2], 1)")(bins);
    CHECK(bins == std::vector{500'000, 500'000});
  });
}

TEST_CASE("races between iterations name both lines and both iterations") {
  const Case cases[] = {
      {"for (auto i : prange(99)) { int x = a[i + 1];\n a[i] = x; }",
       race("element 1 of 'a'", {"write", 2, iteration(1)}, {"read", 1, iteration(0)})},
      {"for (auto i : prange(90, 0, -3)) { b[i] = 1;\n a[i] = b[i == 30 ? 60 : i]; }",
       race("element 60 of 'b'", {"read", 2, iteration(30)}, {"write", 1, iteration(60)})},
      {"for (auto i : prange(100)) b[i % 77] = i;",
       race("element 0 of 'b'", {"write", 1, iteration(77)}, {"write", 1, iteration(0)})},
      {"for (auto i : prange(5)) for (auto j : prange(10)) b[9 * i + j] = i;",
       race("element 9 of 'b'", {"write", 1, "iteration (1, 0)"},
            {"write", 1, "iteration (0, 9)"})},
      {"for (auto i : prange(100)) { atomicAdd(b, 1);\n if (i == 99) a[i] = *b; }",
       race("element 0 of 'b'", {"read", 2, iteration(99)},
            {"atomic or volatile write", 1, iteration(0)})},
      {"for (auto i : prange(9)) { if (i == 2) ((char*)b)[30] = 1;\n b[i] = 2; }",
       race("element 7 of 'b'", {"write", 2, iteration(7)}, {"write", 1, iteration(2)})},
      {"for (auto i : prange(9)) { int n = i + 1; for (auto j : prange(n)) b[4 * i + j] = n; }",
       race("element 20 of 'b'", {"write", 1, iteration(5)}, {"write", 1, iteration(4)})},
  };
  for (const Case& c : cases) {
    CAPTURE(c.body);
    CHECK(loop_report(c.body) == c.report);
  }
  CHECK(loop_report(cases[0].body, {{"opt", 0}}) == cases[0].report);
}

TEST_CASE("an ndarray's element is named by its own indices, in any layout") {
  const Kernel kernel(Target::cpu,
                      "void k(ndarray<const double, 2> other, ndarray<double, 2> m) {"
                      "  for (auto i : prange(2)) m(1, 2 + i / 2) = i + other(0, 0); }",
                      {{"racecheck", true}});
  std::vector<double> cells(24);
  const View even(cells.data(), {3, 4}, {64, 16});
  for (const View& odd : {View(&cells[1], {3, 4}, {64, 16}), View(&cells[1], {3, 4}, {16, 48}),
                          View(&cells[23], {3, 4}, {-64, -16})}) {
    CHECK_FAILS(KernelError, kernel(even, odd), "data race on element (1, 2) of 'm':");
  }
}

TEST_CASE("overlapping arguments race in a prange, but keep a plain loop in order") {
  const auto shift = [](const char* loop) {
    std::vector<int> x = iota<int>(4);
    jit(fmt::format("void k(ndarray<const int> a, ndarray<int> b) {{ {} b[i] = a[i + 1]; }}", loop),
        {{"target", "parallel"}, {"racecheck", true}})(x, x);
    return x;
  };
  CHECK_FAILS(KernelError, shift("for (auto i : prange(3))"), "data race on element 1 of 'a'");
  CHECK(shift("for (int i = 0; i < 3; ++i)") == std::vector{1, 2, 3, 3});
}

TEST_CASE("correct loops get no report") {
  const char* const bodies[] = {
      // One loop after another, and serial code between them.
      "for (auto i : prange(100)) b[i] = a[99 - i]; b[0] = a[1];"
      "for (auto i : prange(100)) a[i] = b[99 - i] + b[0];",
      // Reductions, and locals at one address.
      "int sum = 0, bins[4] = {}; for (auto i : prange(100)) { sum += a[i]; ++bins[a[i] % 4]; }"
      "*b = sum + bins[1];",
      "for (auto i : prange(100)) { int v[8]; int* p = i % 2 ? v : b + i; *p = i; a[i] = *p; }",
      "for (auto i : prange(100)) { int* p = new int[2]; p[0] = i; b[i] = p[0]; delete[] p; }",
      // Neighbouring bytes, a flag, and a queue.
      "for (auto i : prange(400)) ((char*)b)[i] = i;",
      "for (auto i : prange(100)) if (a[i] % 3) b[i / 100] = 1;",
      "for (auto i : prange(99)) b[1 + atomicAdd(b, 1)] = i;",
      // A plain loop stays serial.
      "for (int i = 1; i < 100; ++i) a[i] += a[i - 1]; for (int i = 0; i < 100; ++i) b[i] = a[i];",
  };
  for (const char* body : bodies) {
    CAPTURE(body);
    CHECK(loop_report(body) == no_error);
  }
  CHECK(loop_report(bodies[1], {{"opt", 0}}) == no_error);
  CHECK(loop_report(bodies[2], {{"opt", 0}}) == no_error);
}

TEST_CASE("races in shared memory name both lines and both threads") {
  const auto cell = [](int k) { return fmt::format("element {} of 's' in shared memory", k); };
  check_kernels({
      {"s[t] = t;\n *mine = s[63 - t];",
       race(cell(32), {"write", 1, thread(32)}, {"read", 2, thread(31)})},
      {"s[t / 2] = t;", race(cell(0), {"write", 1, thread(1)}, {"write", 1, thread(0)})},
      // The barrier at the end of a loop's body is missing.
      {"for (int r = 0; r < 2; ++r) { s[t] = r;\n __syncthreads(); *mine += s[t ^ 1]; }",
       race(cell(0), {"read", 2, thread(1)}, {"write", 1, thread(0)})},
      // A warp's lanes are not in step unless they say so,
      {"s[t] = 1; __syncthreads();\n if (t < 2) s[t] += s[t + 2];\n if (t < 1) s[t] += s[t + 1];",
       race(cell(1), {"write", 2, thread(1)}, {"read", 3, thread(0)})},
      // and then only that warp, and the lanes in the mask.
      {"s[t] = t; __syncwarp();\n *mine = s[t == 40 ? 8 : t];",
       race(cell(8), {"read", 2, thread(40)}, {"write", 1, thread(8)})},
      {"s[t] = t; __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);\n *mine = s[t == 20 ? 3 : t];",
       race(cell(3), {"read", 2, thread(20)}, {"write", 1, thread(3)})},
      // The barriers before and after a count are missing.
      {"__shared__ int n; if (t == 0) n = 0;\n atomicAdd(&n, 1);",
       race("'n' in shared memory", {"atomic or volatile read", 2, thread(1)},
            {"write", 1, thread(0)})},
      {"s[t] = 0; __syncthreads(); atomicAdd(s, 1);\n if (t == 63) *mine = s[0];",
       race(cell(0), {"read", 2, thread(63)}, {"atomic or volatile write", 1, thread(0)})},
      // All agree on a value, until the last changes it.
      {"s[0] = 0;\n if (t == 63) s[0] = 1;",
       race(cell(0), {"write", 2, thread(63)}, {"write", 1, thread(62)})},
      {"extern __shared__ int room[]; s[t] = 1; __syncthreads(); if (b == 1 && t > 61) put(s, t);",
       race(cell(0), {"write", 1, thread(63, 1)}, {"write", 1, thread(62, 1)}),
       "__noinline__ __device__ void put(int* p, int x) { *p = x; }"},
  });
}

TEST_CASE("races in global memory, within a block and between blocks") {
  check_kernels({
      {"g[0] += 1;", race("element 0 of 'g'", {"read", 1, thread(1)}, {"write", 1, thread(0)})},
      {"if (t == 5) g[9] = b;",
       race("element 9 of 'g'", {"write", 1, thread(5, 1)}, {"write", 1, thread(5)})},
      // A barrier orders nothing between blocks.
      {"g[64 * b + t] = 1; __syncthreads();\n *mine = g[t];",
       race("element 0 of 'g'", {"read", 2, thread(0, 1)}, {"write", 1, thread(0)})},
      {"if (t == 0) total += 1;",
       race("'total'", {"read", 1, thread(0, 1)}, {"write", 1, thread(0)}),
       "__device__ int total;"},
      // The last block's sum and a lock, each without its fence.
      {"if (t == 0) { g[b] = 1;\n if (atomicAdd(g + 2, 1) == 1) *mine = g[0] + g[1]; }",
       race("element 0 of 'g'", {"read", 2, thread(0, 1)}, {"write", 1, thread(0)})},
      {"if (t == 0) { while (atomicCAS(g, 0, 1)) {} ++g[1]; __threadfence_block(); atomicExch(g, "
       "0); }",
       race("element 1 of 'g'", {"read", 1, thread(0, 1)}, {"write", 1, thread(0)})},
  });
}

TEST_CASE("threads are named in three dimensions, and a report leaves the kernel usable") {
  on_cpu_targets([](Target target) {
    const Kernel kernel(target, R"(__global__ void k(int* g, int clash) {
      const int block = (blockIdx.z * 3 + blockIdx.y) * 2 + blockIdx.x;
      const int i = block * 24 + (threadIdx.z * 3 + threadIdx.y) * 4 + threadIdx.x;
      __syncthreads();
      g[i == 287 ? clash : i] = i; })",
                        {{"racecheck", true}});
    std::vector<int> g(288);
    const LaunchConfig config{.grid = {2, 3, 2}, .block = {4, 3, 2}};
    CHECK(message_of<KernelError>([&] { kernel.launch(config, g, 78); }) ==
          race("element 78 of 'g'", {"write", 5, "block (1, 2, 1), thread (3, 2, 1)"},
               {"write", 5, "block (1, 1, 0), thread (2, 1, 0)"}));
    kernel.launch(config, g, 287);
    CHECK(g == iota<int>(288));
  });
}

TEST_CASE("a barrier that only part of a block reaches") {
  const auto partial = [](int line, const std::string& present, const char* absent) {
    return fmt::format(
        "k: <source>:{}: only part of the block reaches this barrier: {} does, but {}", line,
        present, absent);
  };
  check_kernels({
      {"if (t < 40)\n __syncthreads();",
       partial(2, thread(0), "thread (40, 0, 0) skips it and runs to the end")},
      {"if (t % 2) __syncthreads();\n else __syncthreads();",
       partial(2, thread(0), "thread (1, 0, 0) is at another, at <source>:1")},
      {"for (int i = 64 * b + t; i < 100; i += 128) __syncthreads();",
       partial(1, thread(0, 1), "thread (36, 0, 0) skips it and runs to the end")},
      {"wait_unless(t == 7);\n __syncthreads();",
       partial(1, thread(0), "thread (7, 0, 0) is at another, at <source>:2"),
       "__device__ void wait_unless(bool skip) { if (skip) return; __syncthreads(); }"},
      {"*mine = any(t);\n if (t > 9) __syncthreads();",
       partial(2, thread(10), "thread (0, 0, 0) skips it and runs to the end"),
       "__device__ int any(int x) { if (__syncthreads_or(x)) return 1; return 0; }"},
  });
}

TEST_CASE("a read of shared memory that nothing wrote") {
  const auto unwritten = [](int line, const char* what, const std::string& reader) {
    return fmt::format(
        "k: <source>:{}: {} in shared memory is read by {}, but nothing has written it", line, what,
        reader);
  };
  check_kernels({
      {"if (t < 50) s[t] = t; __syncthreads();\n *mine = s[t];",
       unwritten(2, "element 50 of 's'", thread(50))},
      // What the block before left there does not count.
      {"if (b == 0 || t != 9) s[t] = 1; __syncthreads(); *mine = s[63 - t];",
       unwritten(1, "element 9 of 's'", thread(54, 1))},
      {"atomicAdd(&s[t % 4], 1);", unwritten(1, "element 0 of 's'", thread(0))},
      {"__shared__ int2 v[64]; v[t].x = 1; *mine = v[t].y;",
       unwritten(1, "element 0 of 'v'", thread(0))},
      {"__shared__ int2 v[64]; if (t != 3) v[t] = {}; int2 copy = v[t]; *mine = copy.x;",
       unwritten(1, "element 3 of 'v'", thread(3))},
  });
}

TEST_CASE("correct kernels get no report") {
  const std::pair<const char*, const char*> kernels[] = {
      // Threads that have returned are not waited for.
      {"", "if (t >= 40) return; s[t] = t; __syncthreads(); *mine = s[39 - t];"},
      {"\n#define ONLY(c) if (!(c)) return\n",
       "for (int n = 64; n > 0; n /= 2) { int v[2] = {n}; ONLY(t < n); __syncthreads(); *mine = "
       "v[t % 2]; }"},
      {"__device__ void wait(int n) { if (n > 1) wait(n - 1); __syncthreads(); }",
       "if (t % 2) return; wait(3);"},
      // Warps, and parts of them. Lane 0 hears of lane 2 by way of lane 1.
      {"", "s[t] = t; __syncwarp(); int x = s[t ^ 5]; __syncwarp(); s[t] = x;"},
      {"",
       "s[t] = t; if (t == 1 || t == 2) __syncwarp(6); if (t < 2) __syncwarp(3); if (t == 0) *mine "
       "= s[2];"},
      {"",
       "volatile int* v = s; v[t] = 1; __syncthreads(); if (t < 16) for (int n = 16; n; n /= 2) "
       "v[t] += v[t + n];"},
      // One value from all, and different bytes from each.
      {"",
       "if (t == 0) s[0] = 0; __syncthreads(); if (t % 3) s[0] = 1; __syncthreads(); g[0] = s[0];"},
      {"", "((char*)g)[64 * b + t] = t;"},
      // Locks, the last block, and atomics of one's own.
      {"",
       "while (atomicCAS(g, 0, 1)) {} __threadfence(); ++g[1]; __threadfence(); atomicExch(g, 0);"},
      {"",
       "g[2 + 32 * b + t / 2] = 1; __threadfence(); __syncthreads(); if (t == 0) s[0] = "
       "atomicInc((unsigned*)g, 9);"
       "__syncthreads(); if (s[0] == 1) { *mine = g[2 + t]; if (t == 0) *g = 0; }"},
      {"__device__ void raise(float* p, float x) { float old = *p, seen; do { seen = old; old = "
       "__int_as_float(atomicCAS((int*)p, __float_as_int(seen), __float_as_int(fmaxf(seen, x)))); "
       "} while (old != seen); }",
       "raise((float*)g, t);"},
      {"", "atomicExch((float*)&s[t], 1.0f); __syncthreads(); *mine = s[63 - t];"},
      // A struct's padding is copied, but never written.
      {"struct P { char tag; double x; };",
       "__shared__ P p[64], q[64]; p[t].tag = 1; p[t].x = t; __syncthreads(); P copy = p[63 - t]; "
       "copy.x += 1; q[t] = copy;"},
  };
  for (const auto& [helpers, body] : kernels) {
    CAPTURE(body);
    CHECK(kernel_report(body, helpers) == no_error);
  }
}

TEST_CASE("the samples pass both checks, with the results that they have without") {
  const auto results = [](const Options& options) {
    const auto sample = [&](const char* file) {
      return load_file(binary_folder() / "sample-kernels" / file, options).function();
    };
    std::vector<std::uint8_t> image(20 * 30 * 3);
    sample("mandelbrot.cpp")(View(image.data(), {20, 30, 3}));
    std::vector<double> plate = iota(12 * 9), spare(plate.size());
    plate[40] = 0;
    sample("jacobi.cpp")(View(plate.data(), {12, 9}), View(spare.data(), {12, 9}));
    const std::vector<float> a = iota<float>(20 * 17);
    std::vector<float> product(20 * 20);
    sample("matmul.cu").launch({.grid = {2, 2}, .block = {16, 16}}, 20, 20, 17, a, a, product);
    const auto quote = sample("option_price.cpp")(1000).value<std::array<double, 3>>();
    return std::tuple(image, plate, product, static_cast<float>(quote[0]));
  };
  Options options{{"target", "parallel"}, {"fma", false}, {"opt", 1}};
  const auto unchecked = results(options);
  options.insert(options.end(), {{"racecheck", true}, {"boundscheck", true}});
  CHECK((results(options) == unchecked));
}

TEST_CASE("the network sample's kernels pass both checks") {
  // The program reads its kernels from beside itself, so a copy of it runs them with new options.
  const Scratch scratch;
  const char* const kernels = "sample-kernels/network/kernels.cpp";
  std::string source = read_file(binary_folder() / kernels);
  int entries = 0;
  for (std::size_t at = 0; (at = source.find("[[jit", at)) != std::string::npos; ++entries) {
    at += std::string_view("[[jit").size();
    const char* const options = "(racecheck=true, boundscheck=true, opt=1";
    source.replace(at, 1, fmt::format("{}{}", options, source[at] == '(' ? ", " : ")]"));
  }
  CHECK(entries == 8);
  scratch.write(kernels, source);
  std::filesystem::copy(binary_folder() / "sample-network", scratch.path());
  const Finished run = run_process({scratch / "sample-network", "--check", "--target", "parallel"},
                                   {{"LD_LIBRARY_PATH", binary_folder() / "../lib"}});
  INFO(run.out, run.err);
  CHECK(run.status == 0);
}

TEST_CASE("a race is found across many megabytes, and nothing is left for the next call") {
  const Kernel kernel(Target::cpu,
                      "void k(ndarray<int> a, long last) {"
                      "  for (auto i : prange(a.size())) a[i + 1 == a.size() ? last : i] += 1; }",
                      {{"racecheck", true}});
  constexpr int count = 3'000'000;
  std::vector<int> a(count);
  for (const int clash : {5, 2'500'000}) {
    CHECK(message_of<KernelError>([&] { kernel(a, clash); }) ==
          race(fmt::format("element {} of 'a'", clash), {"read", 1, iteration(count - 1)},
               {"write", 1, iteration(clash)}));
    CHECK_NOTHROW(kernel(a, count - 1));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
