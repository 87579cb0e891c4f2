// Random programs, under jitrun and under g++. jitrun-random compares them, and reduces a failure.

#include "tests/fixtures/fixtures.h"
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

void compare(const char* kind, int first_seed, int count, const char* request,
             const char* flag = "--reduce") {
  const Finished run = run_process({binary_folder() / "jitrun-random", kind,
                                    std::to_string(first_seed), std::to_string(count), flag},
                                   {{"JITRUN_SIMD", request}, {"JITRUN_NUM_THREADS", "4"}});
  INFO("JITRUN_SIMD=", request, "\n", run.out, run.err);
  CHECK(run.status == 0);
  CHECK_HAS(run.out, fmt::format("0 of {} programs failed", count));
}

// Each instruction set has seeds of its own.
void compare_on_each_instruction_set(const char* kind, int count) {
  if (long_tests()) count *= 25;
  int first_seed = 0;
  for (const char* request : {"avx512", "avx512,always", "avx2,always", "sse4,always"}) {
    compare(kind, std::exchange(first_seed, first_seed + (count / 4)), count / 4, request);
  }
}

TEST_SUITE_BEGIN("random");

TEST_CASE("prange loops with large bodies") { compare_on_each_instruction_set("loops", 80); }

TEST_CASE("plain loops give the serial answer") { compare_on_each_instruction_set("plain", 240); }

TEST_CASE("prange loops that use the objects around them") {
  compare_on_each_instruction_set("captures", 100);
}

TEST_CASE("kernels with barriers and warp operations") {
  compare_on_each_instruction_set("kernels", 40);
}

TEST_CASE("nested loops under each schedule") { compare_on_each_instruction_set("nests", 32); }

TEST_CASE("nests that are split") {
  compare("splits", 0, long_tests() ? 1000 : 40, "avx512");
  on_cuda([] { compare("splits", 0, long_tests() ? 250 : 12, "avx512", "--nvrtc"); });
}

TEST_CASE("a GPU agrees with g++") {
  on_cuda([] {
    need_gpu();
    for (const char* kind : {"loops", "plain", "captures", "kernels", "nests", "splits"}) {
      compare(kind, 0, long_tests() ? 250 : 10, "avx512", "--cuda");
    }
  });
}

}  // namespace
}  // namespace jitrun::test
