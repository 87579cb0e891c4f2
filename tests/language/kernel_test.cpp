// `__global__` kernels on cuda: launches, modules, variables and host code.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("kernel");

constexpr const char* saxpy =
    R"(__global__ void saxpy(int n, float a, const float* __restrict__ x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
})";

TEST_CASE("a kernel runs over a grid, or over a count of threads") {
  on_cuda([] {
    const Kernel kernel(cuda, saxpy);
    const std::vector<float> x = iota<float>(5000);
    std::vector<float> y(5000), expected;
    for (const float value : x) expected.push_back(7 * value);
    kernel.launch({.grid = 20, .block = 256}, 5000, 1.0, x, y);
    kernel.launch({.n = 5000}, 5000, 2.0F, x, y);
    kernel.launch({.block = 33, .n = x.size()}, x.size(), 4, x, y);
    kernel.launch({.grid = 0, .block = 32}, 5000, 9, x, y);
    kernel.launch({.n = 0}, 5000, 9, x, y);
    CHECK(y == expected);
  });
}

TEST_CASE("every launch is checked against the signature") {
  on_cuda([] {
    const Kernel kernel(cuda, saxpy);
    std::vector<float> x(4);
    CHECK(message_of<ArgumentError>([&] { kernel.compile(4, 1, iota(1000), x); }) ==
          "saxpy: argument 'x' is float64[1000], but the parameter is const float*. Pass float32 "
          "data.");
    CHECK_FAILS(ArgumentError, kernel.compile(4, 1, x), "'y' is missing");
    CHECK_FAILS(ArgumentError, kernel.compile(0.5, 1, x, x), "'n'", "integer");
    CHECK_FAILS(ArgumentError, kernel.compile(4, 1, x, std::as_const(x)), "'y'", "read-only");
    CHECK_FAILS(ArgumentError, kernel.function(4, 1, x, x), "needs a grid");
    CHECK_FAILS(ArgumentError, jit("void f() {}").launch({.n = 1}), "not a __global__ kernel");
  });
}

TEST_CASE("a launch beyond a limit names the limit and the request, and the next works") {
  on_cuda([] {
    const Kernel kernel(cuda, R"(__global__ void __launch_bounds__(512) k(int* out, int last) {
      extern __shared__ int cells[]; cells[last] = 7; *out = cells[last]; })");
    std::vector<int> out(1);
    kernel.launch({.grid = 1, .block = 1, .shared = 4}, out, 0);
    const auto refusal = [&](const LaunchConfig& config) {
      return message_of<ArgumentError>([&] { kernel.launch(config, out, 0); });
    };
    CHECK_HAS(refusal({.grid = 1, .block = 2048}), "2048 x 1 x 1", "1024");
    CHECK_HAS(refusal({.grid = 1, .block = {32, 32}}), "1024 threads", "limit is 512");
    CHECK_HAS(refusal({.grid = {1, 70000}, .block = 1}), "70000", "65535");
    CHECK_HAS(refusal({.grid = 1, .block = 1, .shared = 1 << 20}), "1048576 bytes", "limit is");
    CHECK_HAS(refusal({.grid = 1}), "both grid and block");
    CHECK_HAS(refusal({.grid = 1, .block = 0}), "from 1 to");
    out[0] = 0;
    kernel.launch({.grid = 1, .block = 1, .shared = 60'000}, out, 14'999);
    CHECK(out[0] == 7);
  });
}

TEST_CASE("any device code that NVRTC compiles") {
  // Each leaves 32 in out[0].
  const char* const rows[] = {
      "extern \"C\" __global__ void k(int* out) { atomicAdd(out, 1); }",
      "namespace a { namespace { static __global__ void k(int out[]) { atomicAdd(out, 1); } } }",
      "typedef int* Cells; __global__ void k(Cells out) { atomicAdd(out, 1); }",
      "__global__ void k(ndarray<int> out) { atomicAdd(&out[out.size() - 1], 1); }",
      "__global__ void k(void* out) { atomicAdd((int*)out, 1); }",
      "template <typename T, int Step = 1> __global__ void k(T* out) { atomicAdd(out, Step); }",
      "template <class T, int N> __global__ void k(ndarray<T, N> out) { atomicAdd(out.data(), N); "
      "}",
      "__global__ void k(auto* out) { atomicAdd(out, 1); }",
      "#define KERNEL extern \"C\" __global__\nKERNEL void k(int* out) { atomicAdd(out, 1); }",
      "__global__ void k(int* out) { unsigned n; asm(\"mov.u32 %0, %%ntid.x;\" : \"=r\"(n)); *out "
      "= n; }",
      "#include <cuda_fp16.h>\n__global__ void k(int* out) { half2 h = __float2half2_rn(4); *out = "
      "__half2int_rn(__hmul2(h, h).x) * 2; }",
      "#include <cuda_bf16.h>\n__global__ void k(int* out) { *out = "
      "__bfloat162float(__float2bfloat16(32.01f)); }",
      R"(#include <cooperative_groups.h>
         #include <cooperative_groups/reduce.h>
         namespace cg = cooperative_groups;
         __global__ void k(int* out) { *out = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), 1, cg::plus<int>()); })",
      R"(#include <cub/cub.cuh>
         __global__ void k(int* out) { using Sum = cub::BlockReduce<int, 32>; __shared__ Sum::TempStorage room;
           int total = Sum(room).Sum(1); if (threadIdx.x == 0) *out = total; })",
      R"(#include <cstdint>
         #include <cuda/atomic>
         #include <cuda/std/tuple>
         __global__ void k(int32_t* out) { cuda::atomic_ref<int, cuda::thread_scope_device>(*out) += cuda::std::get<1>(cuda::std::tuple(0, 1)); })",
      R"(#include <curand_kernel.h>
         __global__ void k(int* out) { curandState s; curand_init(1, threadIdx.x, 0, &s); float u = curand_uniform(&s); atomicAdd(out, u > 0 && u <= 1); })",
      R"(#include <mma.h>
         using namespace nvcuda::wmma;
         __global__ void k(int* out) {
           fragment<matrix_a, 16, 16, 16, half, row_major> a; fragment<matrix_b, 16, 16, 16, half, col_major> b; fragment<accumulator, 16, 16, 16, float> c;
           fill_fragment(a, 1.0f); fill_fragment(b, 2.0f); fill_fragment(c, 0.0f); mma_sync(c, a, b, c); *out = c.x[0]; })",
      R"(#include <cuda.h>
         #include <cuda_runtime.h>
         #include <algorithm>
         #include <array>
         #include <complex>
         #include <float.h>
         #include <limits>
         #include <stdio.h>
         using namespace std;
         __global__ void k(int* out) { array<int, 2> v{{30, 2}}; sort(v.begin(), v.end()); *out = v[1] + norm(complex<float>(1, 1)) * (numeric_limits<float>::max() == FLT_MAX); })",
  };
  for (const char* source : rows) {
    CAPTURE(source);
    on_cuda([&] {
      std::vector<int> out(1);
      Kernel(cuda, source).launch({.grid = 1, .block = 32}, out);
      CHECK(out[0] == 32);
    });
  }
}

TEST_CASE("structs, strided arrays, null pointers and explicit template arguments") {
  struct Scale {
    char unused;
    double by;
  };
  on_cuda([] {
    const Kernel kernel(cuda, R"(struct Scale { char unused; double by; };
      template <int Add, class T> __global__ void k(Scale s, ndarray<T, 2> m, T bias, const int* optional) {
        m(threadIdx.y, threadIdx.x) = m[threadIdx.y][threadIdx.x] * s.by + Add + bias + (optional != nullptr); })",
                        {{"entry", "k<10>"}});
    std::vector<float> m = iota<float>(4);
    CHECK_FAILS(ArgumentError, kernel.compile(1.0, View(m.data(), {2, 2}), 0.5, nullptr), "'s'",
                "16 bytes, aligned to 8");
    kernel.launch({.grid = 1, .block = {2, 1}}, Scale{0, 2}, View(m.data(), {2, 2}, {4, 8}), 0.5,
                  nullptr);
    CHECK(m == std::vector<float>{10.5, 1, 14.5, 3});
  });
  on_cuda([] {
    CHECK_FAILS(ArgumentError, Kernel(cuda, "template <int N> __global__ void k() {}").compile(),
                "'N'", "entry=\"k<...>\"");
  });
}

TEST_CASE("a kernel that synchronises its grid is launched cooperatively") {
  on_cuda([] {
    const Module module = load(R"(#include <cooperative_groups.h>
      __global__ void all(int* n, int* seen) { atomicAdd(n, 1); cooperative_groups::this_grid().sync(); atomicMin(seen, *n); }
      __global__ void some(int* n) { atomicAdd(n, cooperative_groups::this_grid().thread_rank() == 0); })",
                               with_target(cuda));
    std::vector<int> n{0}, seen{1 << 30};
    const Kernel all(module.function("all"));
    all.launch({.grid = 16, .block = 64}, n, seen);
    CHECK(seen[0] == 1024);
    CHECK_FAILS(ArgumentError, all.launch({.grid = 100'000, .block = 64}, n, seen), "100000 blocks",
                "limit is");
    module.function("some").launch({.grid = 100'000, .block = 64}, n);
    CHECK(n[0] == 1025);
  });
}

TEST_CASE("a module's kernels compile once, and share its variables") {
  constexpr const char* source = R"(
    __constant__ float weights[2][2];
    namespace stats { __device__ double total = 0.5, unused; }
    __global__ void add() { stats::total += weights[0][0] + weights[1][0]; }
    __global__ void twice() { stats::total *= 2; }
    template <class T> __global__ void plus(T x) { stats::total += x * weights[0][1]; })";
  on_cuda([&] {
    const Scratch scratch;
    const Runtime runtime({.cache_dir = scratch.path()});
    const Module module = runtime.load(source, with_target(cuda));
    CHECK(module.entries() == std::vector<std::string>{"add", "twice", "plus"});
    CHECK(module.function("add").compile({}) == Cache::miss);
    CHECK(module.function("twice").compile({}) == Cache::memory);
    REQUIRE(module.variables().size() == 3);
    CHECK(module.variables()[0].size == 4);
    CHECK(runtime.cache_info().misses == 1);
    CHECK_FAILS(ArgumentError, module.set("weight", 1),
                "no __constant__ or __device__ variable 'weight'", "weights, stats::total");
    need_gpu();

    module.set("weights", std::vector<float>{1, 10, 3});
    for (const char* name : {"add", "twice"}) module.function(name).launch({.grid = 1, .block = 1});
    module.function("plus").launch({.grid = 1, .block = 1}, 2);
    module.function("twice").launch({.grid = 1, .block = 1});
    double total = 0;
    module.get("stats::total", total);
    CHECK(total == 58);
    module.set("stats::total", 3);
    module.get("stats::total", total);
    CHECK(total == 3);
    runtime.load(source, with_target(cuda)).get("stats::total", total);
    CHECK(total == 0.5);
    CHECK_FAILS(ArgumentError, module.set("weights", iota(4)), "float32[4]", "float64[4]");
    CHECK_FAILS(ArgumentError, module.set("weights", iota<float>(5)), "float32[4]", "float32[5]");
  });
}

TEST_CASE("headers, defines, specialize and max_registers") {
  const Scratch scratch;
  scratch.write("inc/sub/a.cuh", "#pragma once\n#include \"b.cuh\"\n");
  scratch.write("inc/sub/b.cuh", "#pragma once\n__device__ int from_disk() { return 100; }\n");
  const Runtime runtime;
  runtime.add_header("memory.h", "#include <sub/b.cuh>\nconstexpr int from_memory = 20;");
  on_cuda([&] {
    const Kernel kernel(
        runtime.jit(R"(#include <sub/a.cuh>
      #include "memory.h"
      __global__ void k(int* out, const int n) { int local[n]; local[n - 1] = N; *out = from_disk() + from_memory + local[n - 1] * n; })",
                    with_target(cuda, {{"include_dirs", {(scratch / "inc").string()}},
                                       {"defines", {"N=2"}},
                                       {"specialize", {"n"}}})));
    std::vector<int> out(1);
    for (const int n : {3, 4}) {
      kernel.launch({.n = 1}, out, n);
      CHECK(out[0] == 120 + (2 * n));
    }
  });
  on_cuda([] {
    constexpr const char* hungry = R"(__global__ void k(double* x) { double v[60];
      for (int j = 0; j < 60; ++j) v[j] = x[j];
      __syncthreads();
      for (int j = 0; j < 60; ++j) x[j] = v[59 - j]; })";
    Kernel(cuda, hungry, {{"max_registers", 32}}).launch({.grid = 1, .block = 1024}, iota(60));
    CHECK_FAILS(ArgumentError, Kernel(cuda, hungry).launch({.grid = 1, .block = 1024}, iota(60)),
                "1024 threads", "registers");
  });
}

TEST_CASE("kernels run from a whole CUDA program, unedited") {
  on_cuda([] {
    const Module module = load_file(test_data("program.cu"), with_target(cuda));
    CHECK(module.entries() == std::vector<std::string>{"scale", "total"});
    std::vector<float> x = iota<float>(100), sum(1);
    Kernel(module.function("scale")).launch({.n = 100}, x, 100);
    Kernel(module.function("total")).launch({.grid = 1, .block = 128}, x, sum, 100);
    CHECK(sum[0] == 2 * 4950);
  });
}

TEST_CASE("errors point at the user's line, and say when host code is the cause") {
  on_cuda([] {
    const auto error = [](const char* source) {
      return message_of<CompileError>([&] { Kernel(cuda, source).compile(); });
    };
    CHECK(error("\n__global__ void k() { nope = 1; }") ==
          "<source>:2:23: error: identifier \"nope\" is undefined\n"
          "    2 | __global__ void k() { nope = 1; }\n"
          "      |                       ^");
    const std::string in_prelude = error("__global__ void k() { ndarray<int> a;\n a(1, 2) = 0; }");
    CHECK_HAS(in_prelude, "<source>:2:", "one index for each dimension");
    CHECK_FALSE(has(in_prelude, "ndarray.h"));
    CHECK_HAS(
        error(
            "#include <iostream>\nvoid say() { std::cout << 1; }\n__global__ void k() { say(); }"),
        "<source>:2:", "cout", "host headers, which are left out: iostream");
    CHECK_HAS(error("#include <vector>\n__global__ void k() { std::vector<int> v; }"),
              "<source>:2:", "host header");
    CHECK_HAS(
        error("#include <vector>\nstruct P { std::vector<int> v; };\n__global__ void k(P) {}"),
        "host header");
    CHECK_HAS(error("#include \"helper_cuda.h\"\n__global__ void k() {}"),
              "<source>:1:", "helper_cuda.h");
    CHECK_HAS(error("\n__global__ void k() { __shared__ float s[99999]; s[threadIdx.x] = 1; "
                    "printf(\"%f\", s[0]); }"),
              "<source>:2:", "too much shared");
  });
}

TEST_CASE("a failed assert leaves the context usable") {
  on_cuda([] {
    const Kernel kernel(cuda,
                        "#include <cassert>\n__global__ void k(int* x, int bad) {\n "
                        "assert(threadIdx.x != bad); __syncthreads(); *x = 1; }");
    std::vector<int> x(1);
    CHECK_FAILS(KernelError, kernel.launch({.grid = 4, .block = 64}, x, 5),
                "k: <source>:3: assertion failed: threadIdx.x != bad");
    kernel.launch({.grid = 4, .block = 64}, x, -1);
    CHECK(x[0] == 1);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
