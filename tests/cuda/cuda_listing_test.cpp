// What inspect() shows of GPU code, and the options that describe it to other tools.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("cuda_listing");

constexpr const char* hungry = R"(__global__ void k(double* x) { double v[60];
  for (int j = 0; j < 60; ++j) v[j] = x[j];
  __syncthreads();
  for (int j = 0; j < 60; ++j) x[j] = v[59 - j]; })";

constexpr const char* two_loops = R"(double f(ndarray<double> a) {
  double total = 0;
  for (auto i : prange(a.size())) a[i] += 1;
  for (auto i : prange(a.size())) total += a[i];
  return total; })";

std::string show(Listing listing, std::string_view source, Options options = {}) {
  options.insert(options.begin(), {{"target", "cuda"}, {"arch", "sm_90"}});
  return Kernel(jit(source, options)).inspect(listing, iota(1));
}

TEST_CASE("resources gives registers and spills") {
  on_cuda([] {
    CHECK_HAS(show(Listing::resources, hungry), "k on sm_90", "0 bytes stored, 0 loaded",
              " 0% with 1024");
    const std::string squeezed = show(Listing::resources, hungry, {{"max_registers", 32}});
    CHECK_HAS(squeezed, "registers      32 a thread", "100% with 1024");
    CHECK_FALSE(has(squeezed, " 0 bytes stored"));
    CHECK_HAS(show(Listing::resources, two_loops), "parallel loop 1 on", "parallel loop 2 on",
              "100% with 256 threads a block");
  });
}

// With 1 KiB more for the system, 5 such blocks fit in the 228 KiB of an sm_90 multiprocessor,
// which holds 2,048 threads, and 2 in the 100 KiB of an sm_86, which holds 1,536.
TEST_CASE("occupancy follows shared memory, the architecture and launch bounds") {
  constexpr const char* source = R"(__global__ void __launch_bounds__(384) k(double* x) {
    __shared__ double tile[5000]; tile[threadIdx.x] = *x; __syncthreads(); *x = tile[int(x[1])]; })";
  on_cuda([&] {
    CHECK_HAS(show(Listing::resources, source), "shared memory  40000 bytes a block",
              "16% with 64 threads a block, 31% with 128, 62% with 256, 94% with 384\n");
    CHECK_HAS(show(Listing::resources, source, {{"arch", "sm_86"}}), "33% with 256, 50% with 384");
  });
}

TEST_CASE("assembly is the GPU's machine code, where the toolkit can read it") {
  on_cuda([] {
    try {
      CHECK_HAS(show(Listing::assembly, hungry), "BAR.SYNC", "STG.E");
      CHECK_HAS(show(Listing::assembly, two_loops, {{"lineinfo", true}}), "DADD", "line 3");
    } catch (const TargetError& error) {
      CHECK_HAS(error.what(), "takes nvdisasm", "Install it");
    }
    CHECK_FAILS(OptionError, show(Listing::ir, hungry), "no LLVM IR", "PTX");
  });
}

TEST_CASE("lineinfo and debug describe the code, and leave its results alone") {
  for (const char* source : {hungry, two_loops}) {
    on_cuda([&] {
      CHECK_FALSE(has(show(Listing::ptx, source), "\t.loc\t"));
      CHECK_HAS(show(Listing::ptx, source, {{"lineinfo", true}}), "\t.loc\t", "<source>");
      CHECK_HAS(show(Listing::ptx, source, {{"debug", true}, {"opt", 0}}), ".debug_info");
    });
  }
  for (const int opt : {0, 3}) {
    on_cuda([&] {
      const Kernel kernel(Target::cuda, two_loops, {{"debug", true}, {"opt", opt}});
      CHECK(kernel(iota(100)).value<double>() == 5050);
    });
  }
}

TEST_CASE("a survey names the NVRTC in use") {
  on_cuda([] {
    const std::vector<Fact> facts = survey(Target::cuda);
    const auto nvrtc = std::ranges::find(facts, "NVRTC", &Fact::name);
    REQUIRE(nvrtc != facts.end());
    CHECK(std::stod(nvrtc->value) >= 12);
    CHECK_HAS(nvrtc->value, "libnvrtc.so");
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
