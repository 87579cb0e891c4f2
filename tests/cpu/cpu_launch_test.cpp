// How `__global__` kernels are launched on cpu and parallel. The conformance suites check what they
// compute.

#include <atomic>
#include <set>
#include <thread>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("cpu_launch");

// Each thread adds its indices, as digits of a number, to a cell of its own.
constexpr const char* indices = R"(
  __global__ void k(long* out) {
    const long block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    long cell = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    WAIT;
    long digits = 1;
    for (unsigned index : {blockIdx.z, blockIdx.y, blockIdx.x, threadIdx.z, threadIdx.y, threadIdx.x})
      digits = digits * 1024 + index;
    out[cell] += digits;
  })";

std::vector<long> expected_indices(const Dim3& grid, const Dim3& block) {
  std::vector<long> cells{1};
  for (const long extent : {grid.z, grid.y, grid.x, block.z, block.y, block.x}) {
    std::vector<long> longer;
    for (const long digits : cells) {
      for (long index = 0; index < extent; ++index) longer.push_back((digits * 1024) + index);
    }
    cells = std::move(longer);
  }
  return cells;
}

TEST_CASE("every thread of any geometry runs once, with or without waiting for others") {
  const std::pair<Dim3, Dim3> shapes[] = {
      {1, 1},
      {3, 1024},
      {700, 33},
      {{2, 3, 4}, {5, 6, 7}},
      {{1, 5}, {1, 1024}},
      {{1, 1, 9}, {2, 8, 64}},
      {2, {32, 32}},
      {{3, 2}, {17, 3}},
      {2, {48, 2}},
  };
  on_cpu_targets([&](Target target) {
    for (const char* wait : {"WAIT=", "WAIT=__syncthreads()", "WAIT=__syncwarp()"}) {
      CAPTURE(wait);
      const Kernel kernel(target, std::string("#include <initializer_list>\n") + indices,
                          {{"defines", {wait}}});
      for (const auto& [grid, block] : shapes) {
        std::vector<long> expected = expected_indices(grid, block);
        expected.resize(expected.size() + 64);  // Nothing is written past the end.
        std::vector<long> out(expected.size());
        kernel.launch({.grid = grid, .block = block}, out);
        CHECK(out == expected);
      }
    }
  });
}

TEST_CASE("a count of threads is covered by whole blocks, and an empty grid runs nothing") {
  on_cpu_targets([](Target target) {
    const Kernel kernel(target, R"(__global__ void __launch_bounds__(96) k(int* seen) {
      atomicAdd(&seen[0], 1); atomicMax(&seen[1], blockDim.x); })");
    const auto run = [&](const LaunchConfig& config) {
      std::vector<int> seen(2);
      CHECK(kernel.launch(config, seen).report().target == target);
      return seen;
    };
    CHECK(run({.block = 33, .n = 100}) == std::vector{132, 33});
    LaunchConfig by_fields;
    by_fields.grid.x = 1;
    by_fields.block.y = 5;
    CHECK(run(by_fields) == std::vector{5, 1});
    CHECK(run({.n = 1000}) == std::vector{1056, 96});
    CHECK(run({.n = 1}) == std::vector{32, 32});
    CHECK(run({.n = 0}) == std::vector{0, 0});
    CHECK(run({.grid = {4, 0}, .block = 8}) == std::vector{0, 0});
  });
}

TEST_CASE("a bad launch names the limit and the request, writes nothing, and the next works") {
  on_cpu_targets([](Target target) {
    const Kernel kernel(target, R"(__global__ void __launch_bounds__(512) k(int* out, int last) {
      __shared__ int first[256]; extern __shared__ int cells[];
      first[last % 256] = 3; cells[last] = 4; __syncthreads(); *out = first[last % 256] + cells[last]; })");
    std::vector<int> out(1);
    const auto refusal = [&](const LaunchConfig& config) {
      return message_of<ArgumentError>([&] { kernel.launch(config, out, 0); });
    };
    constexpr int room = (227 << 10) - 1024;
    CHECK_HAS(refusal({.grid = 1, .block = 2048}), "2048 x 1 x 1", "1024");
    CHECK_HAS(refusal({.grid = 1, .block = {1, 1, 65}}), "1 x 1 x 65", "64");
    CHECK_HAS(refusal({.grid = 1, .block = {32, 32}}), "1024 threads",
              "512 (its __launch_bounds__)");
    CHECK_HAS(refusal({.grid = 1, .block = 0}), "from 1 to");
    CHECK_HAS(refusal({.grid = {1, 65'536}, .block = 1}), "65536", "65535");
    CHECK_HAS(refusal({.grid = 1L << 31, .block = 1}), "2147483648", "2147483647");
    CHECK_HAS(refusal({.grid = -1, .block = 1}), "-1 x 1 x 1");
    CHECK_HAS(refusal({.grid = 1, .block = 1, .shared = room + 1}), "231425 bytes", "own 1024",
              "limit is 232448");
    CHECK_HAS(refusal({.grid = 1, .block = 1, .shared = -4}), "-4 bytes");
    CHECK_HAS(refusal({.grid = 1}), "both grid and block");
    CHECK_HAS(refusal({.grid = 1, .block = 1, .n = 1}), "or else n");
    CHECK_HAS(refusal({.n = -1}), "n cannot be -1");
    CHECK_HAS(refusal({.block = {2, 2}, .n = 8}), "one dimension");

    const LaunchConfig good{.grid = 1, .block = 1, .shared = room};
    CHECK_FAILS(ArgumentError, kernel.launch(good, iota(4), 0), "'out' is float64[4]", "int*");
    CHECK_FAILS(ArgumentError, kernel.launch(good, out), "'last' is missing");
    CHECK_FAILS(ArgumentError, kernel.launch(good, out, 3'000'000'000), "'last'");
    CHECK_FAILS(ArgumentError, kernel.launch(good, std::as_const(out), 0), "'out'", "read-only");
    CHECK_FAILS(ArgumentError, kernel(out, 0), "needs a grid");
    CHECK(out[0] == 0);
    kernel.launch(good, out, (room / 4) - 1);
    CHECK(out[0] == 7);
  });
}

TEST_CASE("too little extern __shared__ memory is an error, and harms nothing") {
  on_cpu_targets([](Target target) {
    const Kernel reverse(target, R"(__global__ void k(double* x) {
      extern __shared__ double room[];
      x += blockIdx.x * blockDim.x;
      room[threadIdx.x] = x[threadIdx.x]; __syncthreads(); x[threadIdx.x] = room[1023 - threadIdx.x]; })");
    std::vector<double> x(8 * 1024);
    CHECK_FAILS(KernelError, reverse.launch({.grid = 8, .block = 1024}, x),
                "extern __shared__ 'room'", "0 bytes");
    CHECK_FAILS(KernelError, reverse.launch({.grid = 8, .block = 1024, .shared = 8191}, x),
                "8191 bytes");
    x = iota(1024);
    reverse.launch({.grid = 1, .block = 1024, .shared = 8192}, x);
    CHECK(std::ranges::equal(x, std::views::reverse(iota(1024))));
  });
}

TEST_CASE("more static shared memory than a GPU allows does not compile") {
  const auto with_floats = [](int count) {
    return Kernel(Target::cpu,
                  "__global__ void k(int i) { __shared__ volatile float s[N]; s[i] = 1; }",
                  {{"defines", fmt::format("N={}", count)}});
  };
  CHECK_NOTHROW(with_floats(12'288).launch({.n = 1}, 12'287));
  CHECK_FAILS(CompileError, with_floats(12'289).compile(0), "49156 bytes", "49152");
}

TEST_CASE("barriers neither wait for nor count the threads that have returned") {
  constexpr const char* source = R"(__global__ void k(int* out, const int* rounds) {
    __shared__ int total;
    const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    for (int round = 0;; ++round) {
      if (round == rounds[t]) return;
      total = 0;
      const int present = __syncthreads_count(1);
      atomicAdd(&total, t);
      out[i] += __syncthreads_and(round < rounds[t]) * 1000 * present;
      out[i] += total;
      __syncthreads();
    } })";
  constexpr int threads = 100;
  std::vector<int> rounds(threads), expected(2 * threads);
  for (int t = 0; t < threads; ++t) rounds[t] = t >= 32 && t < 64 ? 0 : t * 7 % 5;
  for (int i = 0; i < 2 * threads; ++i) {
    for (int other = 0; other < threads; ++other)
      expected[i] += std::min(rounds[i % threads], rounds[other]) * (1000 + other);
  }
  const Options choices[] = {{}, {{"target", "parallel"}}, {{"opt", 0}}, {{"racecheck", true}}};
  for (const Options& options : choices) {
    std::vector<int> out(2 * threads);
    jit(source, options).launch({.grid = 2, .block = threads}, out, rounds);
    CHECK(out == expected);
  }
}

TEST_CASE("threads that wait for each other are a deadlock, which names two of them") {
  on_cpu_targets([](Target target) {
    const Kernel kernel(target, R"(__global__ void k(int* out, int fault) {
      const bool odd_one = blockIdx.x == 2 && threadIdx.x == 37;
      if (odd_one && fault == 1) __syncthreads();
      if (odd_one && fault == 2) __syncwarp(0x21);
      atomicAdd(out, __shfl_xor_sync(~0u, 1, 1)); })");
    std::vector<int> out(1);
    const auto error = [&](int fault) {
      return message_of<KernelError>([&] { kernel.launch({.grid = 3, .block = 64}, out, fault); });
    };
    const std::string start =
        "k: deadlock in block (2, 0, 0): thread (32, 0, 0) waits in a shuffle with mask "
        "0xffffffff, but thread (37, 0, 0) waits ";
    CHECK(error(1) == start + "at __syncthreads");
    CHECK(error(2) == start + "in a vote or __syncwarp with mask 0x00000021");
    out[0] = 0;
    kernel.launch({.grid = 3, .block = 64}, out, 0);
    CHECK(out[0] == 192);
  });
}

TEST_CASE("a module's kernels share its variables, and each load has its own") {
  constexpr const char* source = R"(
    __constant__ float weights[2][2];
    namespace stats { __device__ double total = 0.5; }
    __global__ void add() { atomicAdd(&stats::total, weights[threadIdx.x][0]); }
    template <class T> __global__ void plus(T x) { stats::total += x * weights[0][1]; })";
  on_cpu_targets([&](Target target) {
    const Module module = load(source, with_target(target));
    const auto total_of = [](const Module& of) {
      double total = 0;
      of.get("stats::total", total);
      return total;
    };
    REQUIRE(module.variables().size() == 2);
    CHECK(module.variables()[0].size == 4);
    module.set("weights", std::vector<float>{1, 10, 3});
    module.function("add").launch({.grid = 5, .block = 2});
    module.function("plus").launch({.grid = 1, .block = 1}, 2);
    module.function("add").launch({.grid = 1, .block = 1});
    CHECK(total_of(module) == 0.5 + 20 + 20 + 1);
    CHECK(total_of(load(source, with_target(target))) == 0.5);
    CHECK_FAILS(ArgumentError, module.set("weight", 1), "'weight'", "weights, stats::total");
    CHECK_FAILS(ArgumentError, module.set("weights", iota(4)), "float32[4]", "float64[4]");
    CHECK_FAILS(ArgumentError, module.set("weights", iota<float>(5)), "float32[4]", "float32[5]");
  });
}

TEST_CASE("a failed assert names its line and its block, and the next launch works") {
  constexpr const char* source = R"(__global__ void k(int* out, int bad) {
    __syncthreads();
    assert(blockIdx.x * 64 + threadIdx.x != bad);
    __syncthreads();
    atomicAdd(out, 1); })";
  const std::string failure =
      "k: <source>:3: assertion failed: blockIdx.x * 64 + threadIdx.x != bad, in block (900, 0, 0)";
  const LaunchConfig config{.grid = 1000, .block = 64};
  std::vector<int> out(1);
  on_cpu_targets([&](Target target) {
    const Kernel kernel(target, source);
    CHECK_FAILS(KernelError, kernel.launch(config, out, (900 * 64) + 41), failure);
    out[0] = 0;
    kernel.launch(config, out, -1);
    CHECK(out[0] == 64'000);
  });
  CHECK_FAILS(KernelError, jit(source, {{"debug", true}}).launch(config, out, (900 * 64) + 41),
              failure + ", thread (41, 0, 0)");
}

TEST_CASE("a stop request ends a launch, even one whose threads poll for ever") {
  on_cpu_targets([](Target target) {
    const Module module = load(R"(
      __global__ void many(int* started) { atomicExch(started, 1); __syncthreads(); }
      __global__ void polls(int* started) { atomicExch(started, 1); while (atomicAdd(started + 1, 0) == 0) {} })",
                               with_target(target));
    for (const char* name : {"many", "polls"}) {
      CAPTURE(name);
      const Function kernel = module.function(name);
      std::vector<int> flags(2);
      std::stop_source stop;
      const LaunchConfig endless{
          .grid = {INT32_MAX, 65'535}, .block = 1024, .stop = stop.get_token()};
      kernel.compile({flags});
      {
        const std::jthread stopper([&](const std::stop_token& done) {
          while (std::atomic_ref(flags[0]) == 0 && !done.stop_requested())
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
          stop.request_stop();
        });
        const auto start = std::chrono::steady_clock::now();
        CHECK_FAILS(Cancelled, kernel.launch(endless, flags), "stopped on request");
        CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(5));
      }
      flags = {0, 1};
      CHECK_THROWS_AS(kernel.launch(endless, flags), Cancelled);
      CHECK(flags[0] == 0);
      kernel.launch({.grid = 2, .block = 64}, flags);
      CHECK(flags[0] == 1);
    }
  });
}

TEST_CASE("a block's threads share one thread of the system") {
  constexpr const char* source = R"(
    __global__ void k(unsigned long* ids) {
      __syncthreads();
      ids[blockIdx.x * blockDim.x + threadIdx.x] = (unsigned long)__builtin_thread_pointer();
      __syncwarp(1 << threadIdx.x % 32);
    })";
  constexpr int blocks = 64, threads = 1024;
  std::vector<unsigned long> ids(blocks * threads);
  jit(source).launch({.grid = blocks, .block = threads}, ids);
  CHECK(std::ranges::count(ids, ::pthread_self()) == blocks * threads);

  jit(source, {{"target", "parallel"}, {"threads", 3}})
      .launch({.grid = blocks, .block = threads}, ids);
  CHECK(std::set(ids.begin(), ids.end()).size() <= 3);
  for (auto block = ids.begin(); block != ids.end(); block += threads)
    CHECK(std::count(block, block + threads, *block) == threads);
}

TEST_CASE("several host threads launch one kernel at once, each with its own shared memory") {
  const Function kernel = jit(R"(__global__ void k(int* x) {
    __shared__ int s[256];
    int& mine = x[blockIdx.x * 256 + threadIdx.x];
    s[threadIdx.x] = mine; __syncthreads(); mine = s[255 - threadIdx.x]; })",
                              {{"target", "parallel"}});
  std::vector<std::vector<int>> results(4, iota<int>(256 * 100));
  {
    std::vector<std::jthread> hosts;
    hosts.reserve(results.size());
    for (std::vector<int>& x : results) {
      hosts.emplace_back([&] {
        for (int round = 0; round < 21; ++round) kernel.launch({.grid = 100, .block = 256}, x);
      });
    }
  }
  std::vector<int> expected = iota<int>(256 * 100);
  for (int& value : expected) value ^= 255;
  for (const std::vector<int>& x : results) CHECK(x == expected);
}

TEST_CASE("printf writes each thread's line whole, and in order across a barrier") {
  const Scratch scratch;
  const std::string file = scratch.write("k.cu", R"(__global__ void k() {
    if (threadIdx.x % 20 == 19) printf("[%u %d %.1f %s]\n", blockIdx.x, threadIdx.x, 0.5f, "a");
    __syncthreads();
    if (threadIdx.x == 0) printf("[%u done]\n", blockIdx.x); })");
  on_cpu_targets([&](Target target) {
    const Finished run = run_jitrun(
        {"run", file, "--grid", "2", "--block", "40", "--target", std::string(name(target))});
    CHECK(std::ranges::count(run.out, '[') == 6);
    for (const int block : {0, 1}) {
      const std::size_t done = run.out.find(fmt::format("[{} done]\n", block));
      REQUIRE(done != std::string::npos);
      for (const int thread : {19, 39})
        CHECK(run.out.find(fmt::format("[{} {} 0.5 a]\n", block, thread)) < done);
    }
  });
}

TEST_CASE("CUDA's headers compile with no toolkit, and none of NVIDIA's libraries is looked for") {
  const Scratch scratch;
  const std::string file = scratch.write("k.cu", R"(
    #include <cooperative_groups.h>
    #include <cuComplex.h>
    #include <cub/cub.cuh>
    #include <cuda_fp16.h>
    #include <cuda_runtime.h>
    __global__ void k(float* out) {
      using Sum = cub::BlockReduce<float, 64>;
      __shared__ Sum::TempStorage room;
      const float sum = Sum(room).Sum(__half2float(__float2half(0.5f)));
      if (cooperative_groups::this_thread_block().thread_rank() == 0) *out = sum + cuCabsf(make_cuComplex(3, 4));
    })");
  const Finished run = run_jitrun({"run", file, "out=0", "--grid", "1", "--block", "64", "--json"},
                                  {{"CUDA_HOME", scratch / "nowhere"}, {"LD_DEBUG", "files"}});
  CHECK_HAS(run.out, "37.0");
  CHECK_HAS(run.err, "file=libjitrun");
  for (const char* library : {"libcuda", "nvrtc"}) CHECK_FALSE(has(run.err, library));
}

TEST_CASE("the loops listing says how many threads share a register, or why they cannot") {
  constexpr const char* source = "__global__ void k(float* x) { x[threadIdx.x] *= 2; }";
  const auto listing = [&](Target target, const Options& options = {}) {
    return Kernel(target, source, options).inspect(Listing::loops, iota<float>(1));
  };
  on_cpu_targets([&](Target target) {
    CHECK_HAS(listing(target), "k is a __global__ kernel", " lanes");
    CHECK_FALSE(has(listing(target), "no lanes"));
  });
  CHECK_HAS(listing(Target::cpu, {{"racecheck", true}}), "no lanes: checks run one lane at a time");
  on_cuda([&] { CHECK_FALSE(has(listing(Target::cuda), "lanes")); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
