// boundscheck: ndarray on every target; on the CPU also pointers, and shared and local arrays.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("boundscheck");

Kernel checked(Target target, std::string_view source, Options options = {}) {
  options.push_back({"boundscheck", true});
  return {target, source, std::move(options)};
}

template <class... Args>
std::string call_error(const Kernel& kernel, Args&&... args) {
  return message_of<KernelError>([&] { kernel(args...); });
}

template <class... Args>
std::string launch_error(const Kernel& kernel, const LaunchConfig& config, Args&&... args) {
  return message_of<KernelError>([&] { kernel.launch(config, args...); });
}

// "k: <source>:2: index 4 is out of bounds for 'a', whose extent is 4".
std::string bad_index(int line, long index, std::string_view array, long extent) {
  return fmt::format("k: <source>:{}: index {} is out of bounds for {}, whose extent is {}", line,
                     index, array, extent);
}

TEST_CASE("an ndarray's error gives the line, the array, the index, the extent and the iteration") {
  on_every_target([](Target target) {
    const Kernel gather = checked(target, R"(
      double k(ndarray<const double> from, ndarray<const long> at, ndarray<double> to) {
        double sum = 0;
        for (auto i : prange(at.size())) {
          const double x = from[at[i]];
          to[i] = x;
          sum += x;
        }
        return sum;
      })");
    constexpr int count = 100'000;
    const std::vector<double> from = iota(10);
    std::vector<double> to(count);
    std::vector<long> at(count, 9);
    for (const long index : {10L, -1L, 1L << 32, INT64_MIN}) {
      at[77'777] = index;
      CHECK(call_error(gather, from, at, to) ==
            bad_index(5, index, "'from'", 10) + ", in iteration 77777");
    }
    at[77'777] = 0;
    CHECK(call_error(gather, from, at, View(to.data(), {count - 1})) ==
          bad_index(6, count - 1, "'to'", count - 1) + ", in iteration 99999");
    CHECK(gather(from, at, to).value<double>() == 9 * (count - 1));
  });
}

TEST_CASE("each axis has its own extent, in any layout and through rows and helpers") {
  on_every_target([](Target target) {
    const Kernel kernel = checked(target, R"(
      int of_row(ndarray<const int> row, long j) { return row[j]; }
      int k(ndarray<const int, 2> m, int down, int right, int along) {
        int sum = 0;
        for (auto i : prange(2)) for (auto j : prange(3))
          sum += m(i + (j == 1) * down, j + i * right) + of_row(m[i], j + i * along);
        return sum;
      })");
    std::vector<int> cells(12, 1);
    for (const View& m : {View(cells.data(), {2, 3}), View(cells.data(), {2, 3}, {4, 16}),
                          View(&cells[11], {2, 3}, {-24, -4})}) {
      CHECK(call_error(kernel, m, 1, 0, 0) ==
            bad_index(6, 2, "axis 0 of 'm'", 2) + ", in iteration (1, 1)");
      CHECK(call_error(kernel, m, 0, -1, 0) ==
            bad_index(6, -1, "axis 1 of 'm'", 3) + ", in iteration (1, 0)");
      CHECK(call_error(kernel, m, 0, 0, 1) ==
            bad_index(2, 3, "axis 1 of 'm'", 3) + ", in iteration (1, 2)");
      CHECK(kernel(m, 0, 0, 0).value<int>() == 12);
    }
  });
}

TEST_CASE("the iteration is that of the outermost parallel loop, and outside one there is none") {
  on_every_target([](Target target) {
    const Kernel kernel = checked(target, R"(
      void k(ndarray<int> a, long inner, long after, long outside) {
        for (auto i : prange(10, 5000, 10)) {
          const long width = i % 7 + 1;
          for (auto j : prange(width)) a[i == inner ? -1 : i + j] = 1;
          a[i == after ? -2 : i] = 2;
        }
        a[outside] = 3;
      })");
    std::vector<int> a(5000);
    CHECK(call_error(kernel, a, 4000, 0, 0) ==
          bad_index(5, -1, "'a'", 5000) + ", in iteration 4000");
    CHECK(call_error(kernel, a, 0, 4990, 0) ==
          bad_index(6, -2, "'a'", 5000) + ", in iteration 4990");
    CHECK(call_error(kernel, a, 0, 0, 5000) == bad_index(8, 5000, "'a'", 5000));
    CHECK(call_error(kernel, a, 0, 0, 4999) == no_error);
  });
}

TEST_CASE("a kernel's error gives the block and the thread, and the next launch works") {
  on_every_target([](Target target) {
    const Kernel kernel = checked(target, R"(
      __global__ void k(ndarray<int, 2> image, int shift) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x;
        const int y = blockIdx.y * blockDim.y + threadIdx.y;
        __syncthreads();
        image(y, x + (y == 6) * shift) = x + y;
        __syncthreads();
      })");
    std::vector<int> pixels(8 * 48);
    const View image(pixels.data(), {8, 48});
    const LaunchConfig config{.grid = {3, 2}, .block = {16, 4}};
    for (int round = 0; round < 2; ++round) {
      CHECK(launch_error(kernel, config, image, 1) ==
            bad_index(6, 48, "axis 1 of 'image'", 48) + ", in block (2, 1, 0), thread (15, 2, 0)");
      pixels.back() = 0;
      kernel.launch(config, image, 0);
      CHECK(pixels.back() == 47 + 7);
    }
  });
}

TEST_CASE("on cuda, the context and the arrays in it survive") {
  on_cuda([] {
    const Kernel kernel = checked(Target::cuda, R"(
      __global__ void k(ndarray<int> a, long far) {
        a[threadIdx.x == 3 ? far : threadIdx.x] += 1;
      })");
    std::vector<int> values = iota<int>(32);
    kernel.launch({.grid = 1, .block = 1}, iota<int>(1), 0);
    const Array bystander = to_device(values), target = to_device(values);
    // Unchecked, this address would ruin the context.
    CHECK(launch_error(kernel, {.grid = 1, .block = 32}, target, 1L << 40) ==
          bad_index(3, 1L << 40, "'a'", 32) + ", in block (0, 0, 0), thread (3, 0, 0)");
    Kernel(Target::cuda,
           "void f(ndarray<int> a) { for (auto i : prange(32)) a[i] *= 2; }")(bystander);
    bystander.copy_to(values);
    CHECK(values[31] == 62);
  });
}

TEST_CASE("the bad access is not made") {
  on_cpu_targets([](Target target) {
    std::vector<int> memory(9);
    const Kernel fill = checked(target, "void k(int* p) { for (auto i : prange(9)) p[i] = 1; }");
    CHECK(call_error(fill, View(memory.data(), {8})) ==
          bad_index(1, 8, "'p'", 8) + ", in iteration 8");
    CHECK(memory[8] == 0);
  });
}

// Each source is right with `last` for n, and wrong with one more.
struct OffByOne {
  const char* source;
  int last;
  std::string error;
};

TEST_CASE("pointers and local arrays in a jit function") {
  const OffByOne rows[] = {
      {"return a[n];", 7, bad_index(1, 8, "'a'", 8)},
      {"return b[-n];", 0, bad_index(1, -1, "'b'", 8)},
      {"return *(a + 100 - 100 + n);", 7, bad_index(1, 8, "'a'", 8)},
      {"int s = 0; for (int* p = a; p != a + n; ++p) s += *p; return s;", 8,
       bad_index(1, 8, "'a'", 8)},
      {"return (n % 2 ? b : a)[n];", 7, bad_index(1, 8, "'a'", 8)},
      {"return (n % 2 ? a : b)[n];", 7, bad_index(1, 8, "'b'", 8)},
      {"return reinterpret_cast<char*>(a)[n];", 31, bad_index(1, 8, "'a'", 8)},
      {"return reinterpret_cast<int2*>(a + n)->y;", 6, bad_index(1, 8, "'a'", 8)},
      {"int4 v; __builtin_memcpy(&v, a + n, 16); return v.x;", 4, bad_index(1, 8, "'a'", 8)},
      {"__builtin_memset(a, 0, 4 * n); return 0;", 8, bad_index(1, 8, "'a'", 8)},
      {"return atomicAdd(&a[n], 1);", 7, bad_index(1, 8, "'a'", 8)},
      {"int unused = a[n]; return 0;", 7, bad_index(1, 8, "'a'", 8)},
      {"std::fill(a, a + n, 1); return 0;", 8, bad_index(1, 8, "'a'", 8)},
      {"struct Span { int* p; } s{b}; return [&] { return s.p[n]; }();", 7,
       bad_index(1, 8, "'b'", 8)},
      {"return apart(a, n);", 7,
       "k: helpers.h:3: index 8 is out of bounds for 'a', whose extent is 8"},
      {"int v[4] = {1, 2}; return v[n];", 3, bad_index(1, 4, "'v'", 4)},
      {"int v[4] = {}; if (n) v[4] = 1; return v[0];", 0, bad_index(1, 4, "'v'", 4)},
      {"int v[4] = {}; int* p = v + 2; return p[n];", 1, bad_index(1, 4, "'v'", 4)},
      {"int v[4] = {}; return near(v, n);", 3,
       "k: helpers.h:2: index 4 is out of bounds for 'v', whose extent is 4"},
      {"int v[4] = {}; return cell(v, n);", 3, bad_index(1, 4, "'v'", 4)},
      {"int m[3][5] = {}; return m[0][n];", 4, bad_index(1, 5, "axis 1 of 'm'", 5)},
      {"int m[3][5] = {}; return m[n][0];", 2, bad_index(1, 3, "axis 0 of 'm'", 3)},
      {"int m[3][5] = {}; return (&m[0][0])[n];", 14, bad_index(1, 15, "'m'", 15)},
      {"struct { int v[2], w; } s{}; return s.v[n];", 1, bad_index(1, 2, "an array in 's'", 2)},
      {"std::array<int, 6> v{}; return v[n];", 5, bad_index(1, 6, "an array in 'v'", 6)},
      {"int v[n + 1]; v[2 * n] = 1; return v[0];", 0, bad_index(1, 2, "'v'", 2)},
      {"return primes[n];", 2, bad_index(1, 3, "'primes'", 3)},
      {"int v[4] = {1}; for (auto i : prange(n)) a[i] = v[i]; return 0;", 4,
       bad_index(1, 4, "'v'", 4) + ", in iteration 4"},
      {"struct S { int w, v[3]; void to(int* p, int m) { for (auto i : prange(m)) p[i] = v[i]; } };"
       "S{}.to(a, n); return 0;",
       3, bad_index(1, 3, "'v'", 3) + ", in iteration 3"},
      {"int bins[4] = {}; for (auto i : prange(n)) ++bins[i]; return bins[0];", 4,
       bad_index(1, 4, "'bins'", 4) + ", in iteration 4"},
  };
  const Runtime runtime;
  runtime.add_header("helpers.h", R"(const int primes[] = {2, 3, 5};
    inline int near(const int* p, int n) { return p[n]; }
    inline int apart(const int* p, int n) { return n < 50 ? p[n] : apart(p, n - 50); }
    inline int& cell(int* p, int n) { return p[n]; })");
  // Side by side, so that a bad index into one is a good address in the other.
  std::vector<int> memory(16);
  const View a(memory.data(), {8}), b(&memory[8], {8});
  for (const auto& [body, last, error] : rows) {
    CAPTURE(body);
    const Kernel kernel = runtime.jit(
        fmt::format(
            "#include <algorithm>\n#include <array>\n#include <vector_types.h>\n"
            "#include \"helpers.h\"\n#line 1\n[[jit]] int k(int* a, int* b, int n) {{ {} }}",
            body),
        {{"boundscheck", true}});
    CHECK(call_error(kernel, a, b, last) == no_error);
    CHECK(call_error(kernel, a, b, last + 1) == error);
  }
}

TEST_CASE("pointers, and shared, local and constant arrays in a kernel") {
  const OffByOne rows[] = {
      {"out[i] = 1;", 63, bad_index(3, 64, "'out'", 64)},
      {"*out = __ldg(out + i);", 63, bad_index(3, 64, "'out'", 64)},
      {"reinterpret_cast<int4*>(out)[i] = {};", 15, bad_index(3, 64, "'out'", 64)},
      {"__shared__ int s[16], t[16]; s[i] = t[0] = 1;", 15, bad_index(3, 16, "'s'", 16)},
      {"__shared__ int s[16], t[16]; s[0] = 1; *(t - i) = 1;", 0, bad_index(3, -1, "'t'", 16)},
      {"__shared__ float s[4][8]; s[0][i] = 1;", 7, bad_index(3, 8, "axis 1 of 's'", 8)},
      {"__shared__ int s[16]; atomicAdd(s + i, 1);", 15, bad_index(3, 16, "'s'", 16)},
      {"__shared__ int s[16]; volatile int* v = s; v[i] = 1;", 15, bad_index(3, 16, "'s'", 16)},
      {"__shared__ int s[16]; put(s, i);", 15, bad_index(1, 16, "'s'", 16)},
      {"extern __shared__ double room[]; room[i] = 1;", 9, bad_index(3, 10, "'room'", 10)},
      {"extern __shared__ int room[]; put(room, i);", 19, bad_index(1, 20, "'room'", 20)},
      {"float v[3] = {}; v[i] = 1; *out = v[0];", 2, bad_index(3, 3, "'v'", 3)},
      {"*out = weights[i];", 4, bad_index(3, 5, "'weights'", 5)},
      {"put(counts, i);", 5, bad_index(1, 6, "'counts'", 6)},
  };
  for (const auto& [body, last, error] : rows) {
    CAPTURE(body);
    const Kernel kernel = checked(
        Target::parallel,
        fmt::format(
            R"(__device__ void put(int* p, int i) {{ if (i < 50) p[i] = 1; else put(p, i - 50); }}
      __constant__ float weights[5]; __device__ int counts[6]; __global__ void k(int* out, int n) {{
        if (blockIdx.z == 2 && threadIdx.y == 3) {{ const int i = threadIdx.x == 5 ? n : 0; {} }} __syncthreads(); }})",
            body));
    const LaunchConfig config{.grid = {1, 1, 3}, .block = {8, 4}, .shared = 80};
    std::vector<int> out(64);
    CHECK(launch_error(kernel, config, out, last) == no_error);
    CHECK(launch_error(kernel, config, out, last + 1) ==
          error + ", in block (0, 0, 2), thread (5, 3, 0)");
  }
}

TEST_CASE("empty, null and overlapping arguments") {
  const Kernel kernel = checked(
      Target::cpu, "int k(const int* a, const int* b, int i, int j) { return a[i] + b[j]; }");
  std::vector<int> memory = iota<int>(20);
  const View head(memory.data(), {10}), tail(&memory[5], {15});
  CHECK(call_error(kernel, std::vector<int>(), head, 0, 0) == bad_index(1, 0, "'a'", 0));
  CHECK(call_error(kernel, head, nullptr, 0, 3) == bad_index(1, 3, "'b'", 0));
  CHECK(kernel(head, tail, 9, 14).value<int>() == 9 + 19);
  CHECK(call_error(kernel, head, tail, 0, 15) == bad_index(1, 15, "'b'", 15));
  CHECK(call_error(kernel, head, tail, -1, 0) == bad_index(1, -1, "'a'", 10));
}

TEST_CASE("the errors are the same however the code is optimised") {
  const Options choices[] = {{{"opt", 0}}, {{"inline", "never"}}, {{"racecheck", true}}};
  for (const Options& options : choices) {
    const Kernel kernel = checked(Target::parallel, R"(
      int get(const int* p, long i) { return p[i]; }
      int get(ndarray<const int> a, long i) { return a[i]; }
      int k(ndarray<const int> a, int m, int n, int l) {
        int sum = 0, local[3] = {};
        for (auto i : prange(4)) sum += get(a, i + m) + get(a.data(), i + n);
        return sum + get(local, l);
      })",
                                  options);
    const std::vector<int> a = iota<int>(4);
    CHECK(call_error(kernel, a, 1, 0, 0) == bad_index(3, 4, "'a'", 4) + ", in iteration 3");
    CHECK(call_error(kernel, a, 0, 1, 0) == bad_index(2, 4, "'a'", 4) + ", in iteration 3");
    CHECK(call_error(kernel, a, 0, 0, 3) == bad_index(2, 3, "'local'", 3));
    CHECK(kernel(a, 0, 0, 2).value<int>() == 12);
  }
}

TEST_CASE("a guvectorize function's core arrays are checked") {
  on_every_target([](Target target) {
    const Kernel kernel(guvectorize(R"(
      void k(ndarray<const double> x, long at, ndarray<double> out) {
        for (long i = 0; i < out.size(); ++i) out[i] = x[i + at];
      })",
                                    "(n),()->(n)", with_target(target, {{"boundscheck", true}})));
    std::vector<double> x = iota(6), out(6);
    const View rows(x.data(), {2, 3}), results(out.data(), {2, 3});
    CHECK_FAILS(KernelError, kernel(rows, 1, results), "<source>:3: index 3", "extent is 3");
    kernel(rows, 0, results);
    CHECK(out == x);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
