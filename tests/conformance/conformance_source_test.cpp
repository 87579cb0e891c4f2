// CUDA source as people write it: its habits, its looser C++, its output and its failures.

#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("conformance_source");

CONFORMANCE_CASE("habits.cu", "a reduction that counts on a warp running in step") {
  const Ints in = random_ints(384, -999, 999);
  Ints sums(3);
  program.launch("warp_in_step", {.grid = 3, .block = 128}, {in, sums});
  expect(sums, [&](int b) { return sum_of(128, [&](int t) { return in[b * 128 + t]; }); });
}

CONFORMANCE_CASE("habits.cu", "a spin lock") {
  Ints lock(1), total(1);
  program.launch("locked_sum", {.grid = 5, .block = 40}, {lock, total});
  CHECK(total[0] == 5 * 780);
}

CONFORMANCE_CASE("habits.cu", "warps that wait for later warps") {
  Ints out(4);
  program.launch("relay", {.grid = 1, .block = 128}, {out});
  expect(out, Ints{81, 27, 9, 3});
}

CONFORMANCE_CASE("habits.cu", "libcu++'s atomics") {
  Ints cells{0, 0, 0, 0, 1, 0};
  Floats total(1);
  program.launch("standard_atomics", {.grid = 4, .block = 50}, {cells, total});
  int power = 1;
  for (int i = 0; i < 200; ++i) power = power * 2 % 1009;
  expect(cells, Ints{19'900, 199, 0xfffff, -200, power, 400});
  CHECK(total[0] == 50);
}

// GPUs run this, but CUDA does not promise to, so racecheck objects.
TEST_CASE("a producing and a consuming warp, each with barriers of its own") {
  on_every_target([](Target target) {
    const Program program{load_file(test_data("conformance/habits.cu"), with_target(target))};
    Ints out(96);
    program.launch("specialised_warps", {.grid = 1, .block = 64}, {out});
    expect(out, [](int i) { return i / 32 * 100 + 31 - i % 32; });
  });
}

CONFORMANCE_CASE("habits.cu", "loads and stores with cache hints, under __launch_bounds__") {
  Floats out(256);
  program.launch("cache_hints", {.grid = 1, .block = 64}, {iota<float>(64), out});
  expect(out, [](int i) { return (i / 64 + 1) * (i % 64); });
  CHECK_FAILS(ArgumentError,
              program.launch("cache_hints", {.grid = 1, .block = 65}, {iota<float>(65), out}),
              "65 threads", "limit is 64");
}

CONFORMANCE_CASE("habits.cu", "a pipelined copy") {
  Ints out(128);
  program.launch("pipelined_copy", {.grid = 1, .block = 32}, {iota<int>(128), out});
  expect(out, [](int i) { return i % 4 == 3 ? 0 : (31 - i / 4) * 4 + i % 4; });
}

CONFORMANCE_CASE("habits.cu", "volatile __half") {
  Ints out(40);
  program.launch("volatile_halves", {.grid = 1, .block = 40}, {out});
  expect(out, [](int t) { return 39 - t; });
}

TEST_CASE("what NVRTC accepts beyond standard C++") {
  // Each leaves 32 in out[0].
  const char* const rows[] = {
      "__global__ void k(int* out) { int a[] = {blockDim.x}; *out = a[0] + (1 < a[0] < 0); }",
      R"(__device__ int fill(int* p) { *p = 32; }
         __global__ void k(int* out) { fill(out); })",
      R"(#define EACH(i) for (int i = 0; i < 32; ++i)
         __global__ void k(int* out) {
         #pragma unroll
           int n = 0;
         #pragma unroll 4
           EACH(i) ++n;
           *out = n; })",
      R"(struct __builtin_align__(16) A { char c; }; typedef struct __align__(16) { char c; } B;
         __global__ void k(int* out) { asm volatile("" ::: "memory"); *out = sizeof(A) + sizeof(B); })",
      R"(__shared__ int outer; extern __shared__ int rest[];
         template <class T> __device__ T* raw() { extern __shared__ __align__(8) char bytes[]; return (T*)bytes; }
         __global__ void k(int* out) { static __shared__ int inner;
           outer = inner = 8; *raw<int>() = 16; __syncthreads(); *out = outer + inner + *(volatile int*)rest; })",
      R"(__global__ void k(int* out) { int* p = new int[2]{1, 32}; *out = p[1]; delete[] p; })",
      R"(__global__ void k(int* out) { cudaPitchedPtr p{out, 32}; *(int*)p.ptr = p.pitch; })",
      R"(__global__ void k(int* out) { if (threadIdx.x == 0) *out = 30 + printf("%.0s%.0s", "a", "b"); })",
      R"(__global__ void k(int* out) { *out = POPCOUNT(~0u); })",
      R"(#include <cuda.h>
         #if CUDA_VERSION >= 12000
         __global__ void k(int* out) { *out = 32; }
         #endif)",
      R"(#ifndef __CUDACC_RTC__
         #include <png.h>
         #endif
         #include <cuda/std/bit>
         #include <cub/util_type.cuh>
         #include <device_types.h>
         __global__ void k(int* out) { *out = cuda::std::bit_ceil(17u) * (CUDART_VERSION >= 12000); })",
      R"(__device__ float fast(float x) { asm("ex2.approx.f32 %0, %0;" : "+f"(x)); return x; }
         __device__ float unused(cudaTextureObject_t t) { return fast(tex1Dfetch<float>(t, 0)); }
         __device__ unsigned width() {
         #ifdef __JITRUN_CPU__
           return blockDim.x;
         #else
           unsigned n; asm("mov.u32 %0, %%ntid.x;" : "=r"(n)); return n;
         #endif
         }
         __global__ void k(int* out) { *out = width(); })",
  };
  for (const char* source : rows) {
    CAPTURE(source);
    on_targets({Target::cpu, Target::cuda}, [&](Target target) {
      Ints out(1);
      Kernel(target, source, {{"defines", {"POPCOUNT=__popc"}}})
          .launch({.grid = 1, .block = 32, .shared = 8}, out);
      CHECK(out[0] == 32);
    });
  }
}

TEST_CASE("printf, from a machine that needs no toolkit") {
  const Scratch scratch;
  const std::string file = scratch.write("say.cu", R"(#include <cooperative_groups.h>
    #include <cuda_bf16.h>
    __global__ void say() {
      if (cooperative_groups::this_grid().thread_rank() == 37)
        printf("<%u %5.2f %s %lld %#x>\n", threadIdx.x, float(nv_bfloat16(1.5f)), "a", -1LL << 40, 255);
    })");
  on_every_target([&](Target target) {
    Environment environment{{"CUDA_HOME", scratch.path().string()}};
    if (target == Target::cuda) need_gpu(), environment.clear();
    const Finished run = run_jitrun(
        {"run", file, "--grid", "2", "--block", "32", "--target", std::string(name(target))},
        environment);
    CHECK_HAS(run.out + run.err, "<5  1.50 a -1099511627776 0xff>\n");
    CHECK(run.status == 0);
  });
}

TEST_CASE("an assert fails between barriers, and the next launch works") {
  on_every_target([](Target target) {
    const Kernel kernel(target, R"(__global__ void k(int* out, int bad) { __syncthreads();
      assert(blockIdx.x * 64 + threadIdx.x != bad);
      atomicAdd(out, __syncthreads_count(1)); })");
    Ints out(1);
    CHECK_FAILS(KernelError, kernel.launch({.grid = 4, .block = 64}, out, 137),
                "<source>:2: assertion failed");
    out[0] = 0;
    kernel.launch({.grid = 4, .block = 64}, out, -1);
    CHECK(out[0] == 4 * 64 * 64);
  });
}

TEST_CASE("a whole program's kernels run on the CPU, unedited") {
  on_cpu_targets([](Target target) {
    const Module module = load_file(test_data("program.cu"), with_target(target));
    Floats x = iota<float>(100), sum(1);
    module.function("scale").launch({.n = 100}, x, 100);
    module.function("total").launch({.grid = 1, .block = 128}, x, sum, 100);
    CHECK(sum[0] == 2 * 4950);
  });
}

TEST_CASE("a host library's header and an annotated lambda are no obstacle") {
  for (const char* header : {"cublas_v2.h", "cufft.h", "cub/cub.cuh"}) {
    CAPTURE(header);
    on_every_target([&](Target target) {
      const Kernel kernel(target, fmt::format("#include <{}>\n{}", header, R"(
        __global__ void k(float* x) {
          auto half_of = [by = x[1]] __host__ __device__ (float v) { return __half2float(__float2half(v / by)); };
          *x = half_of(*x); })"));
      Floats x{3, 2};
      kernel.launch({.grid = 1, .block = 1}, x);
      CHECK(x[0] == 1.5F);
    });
  }
}

TEST_CASE("a kernel that uses a variable of the host program is warned") {
  on_every_target([](Target target) {
    const Kernel kernel(target,
                        R"(const int size = 2; float step, scale[size]; int n; __device__ int calls;
      __global__ void k(float* x, int n) {
        x[0] = step;
        x[1] = scale[size - n] + calls; }
      int main() { step = scale[0] = n = size + calls; })");
    kernel.compile(Floats(2), 1);
    const std::vector<std::string> warnings = kernel.function.warnings();
    REQUIRE(warnings.size() == 2);
    CHECK_HAS(warnings[0], "<source>:3:", "step", "never runs");
    CHECK_HAS(warnings[1], "<source>:4:", "scale");
  });
}

TEST_CASE("what a CPU cannot run is refused by name, at its line") {
  // The fault is on the second line of each.
  const std::pair<const char*, const char*> rows[] = {
      {"textures", "\n__global__ void k(cudaTextureObject_t t) { tex2D<float>(t, 0, 0); }"},
      {"textures",
       "\n__global__ void k(unsigned long long t) { tex2DLayered<float4>(t, 0, 0, 0); }"},
      {"texture", "\ntexture<float, 2, cudaReadModeElementType> t; __global__ void k() {}"},
      {"surfaces", "\n__global__ void k(unsigned long long s) { surf2Dwrite(1.f, s, 0, 0); }"},
      {"inline PTX", "\n__global__ void k() { asm volatile(\"membar.gl;\"); }"},
      {"inline PTX",
       "\n__global__ void k(float x) { asm(\"ex2.approx.f32 %0, %0;\" : \"+f\"(x)); }"},
      {"inline PTX", "\n__global__ void k(int n) { asm(\"mov.u32 %0, %laneid;\" : \"=r\"(n)); }"},
      {"inline PTX", "#define FENCE asm(\"membar.gl;\")\n__global__ void k() { FENCE; }"},
      {"inline PTX",
       "\nstruct A { __device__ ~A() { asm(\"exit;\"); } };\n__global__ void k() { A a{}; }"},
      {"inline PTX",
       "\n__device__ int f() { asm(\"exit;\"); return 0; }\nstruct A { int n = f(); };\n__global__ "
       "void k() { A a; }"},
      {"inline PTX",
       "\n__device__ void f() { asm(\"exit;\"); }\n__device__ void (*p)() = f;\n__global__ void "
       "k() { p(); }"},
      {"inline PTX",
       "#include <algorithm>\nstruct F { bool operator()(int, int) const { asm(\"exit;\"); return "
       "0; } };\n__global__ void k(int* p) { std::sort(p, p + 2, F()); }"},
      {"tensor cores",
       "#include <mma.h>\n__global__ void k() { nvcuda::wmma::fragment<nvcuda::wmma::accumulator, "
       "16, 16, 16, float> c; }"},
      {"grid-wide synchronisation",
       "#include <cooperative_groups.h>\n__global__ void k() { "
       "cooperative_groups::this_grid().sync(); }"},
      {"grid-wide synchronisation",
       "#include <cooperative_groups.h>\n__global__ void k() { "
       "sync(cooperative_groups::this_grid()); }"},
      {"grid-wide synchronisation",
       "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::thread_group g "
       "= cooperative_groups::this_grid(); }"},
      {"dynamic parallelism",
       "__global__ void child() {}\n__global__ void k() { child<<<1, 1>>>(); }"},
      {"dynamic parallelism", "\n__global__ void k(int n) { if (n) k<<<n, 1>>>(n - 1); }"},
      {"dynamic parallelism",
       "__global__ void child() {}\n__device__ void f() { child<<<1, 1>>>(); }\n__global__ void "
       "k() { f(); }"},
      {"dynamic parallelism", "\n__global__ void k() { cudaDeviceSynchronize(); }"},
      {"clusters", "\n__global__ void __cluster_dims__(2) k() {}"},
      {"a _sync form", "\n__global__ void k(int* p) { *p = __shfl_down(*p, 1); }"},
      {"named barriers", "\n__global__ void k() { __barrier_sync(1); }"},
      {"tiles of over 32",
       "#include <cooperative_groups.h>\n__global__ void k() { "
       "cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block()); }"},
      {"cub::BlockRadixSort",
       "#include <cub/block/block_radix_sort.cuh>\n__global__ void k() { cub::BlockRadixSort<int, "
       "32, 1> sort; }"},
      {"cuRAND", "#include <curand_kernel.h>\n__global__ void k() { curandState s; }"},
      {"8-bit floats", "#include <cuda_fp8.h>\n__global__ void k() { __nv_fp8_e4m3 x; }"},
      {"initialiser", "\n__global__ void k() { __shared__ int n = 0; ++n; }"},
  };
  for (const auto& [feature, source] : rows) {
    const std::string message = message_of<CompileError>(
        [&] { jit(source, {{"target", "cpu"}, {"entry", "k"}}).signatures(); });
    INFO(source, "\n", message);
    const std::string headline = message.substr(0, message.find('\n'));
    CHECK(headline.starts_with("<source>:2:"));
    CHECK(has(headline, feature));
  }
}

TEST_CASE("a kernel runs beside one that a CPU cannot, if it is the entry") {
  constexpr const char* source = R"(
    __global__ void sample(cudaTextureObject_t t, float* out) { *out = tex1Dfetch<float>(t, 0); }
    __global__ void fill(int* out) { *out = 7; })";
  Ints out(1);
  jit(source, {{"target", "cpu"}, {"entry", "fill"}}).launch({.n = 1}, out);
  CHECK(out[0] == 7);
}

TEST_CASE("on the CPU, a trap and a warp's deadlock are errors") {
  on_cpu_targets([](Target target) {
    CHECK_FAILS(KernelError, Kernel(target, "\n__global__ void k() { __trap(); }").launch({.n = 1}),
                "<source>:2:", "__trap");
  });
  const Kernel stuck(Target::cpu, R"(__global__ void k() {
    if (threadIdx.x < 16) __syncwarp();
    __syncthreads(); })",
                     {{"opt", 1}});
  CHECK_FAILS(KernelError, stuck.launch({.grid = 1, .block = 32}), "deadlock", "0xffffffff");
}

}  // namespace
}  // namespace jitrun::test
