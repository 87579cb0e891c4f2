// Random programs, optimised and not. jitrun-random compares them, and can reduce a failure.

#include "tests/fixtures/fixtures.h"
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

// Each call has seeds of its own.
void compare(const char* kind, int first_seed, int count, const char* request,
             const char* flag = "--reduce") {
  const Finished run = run_process({binary_folder() / "jitrun-random", kind,
                                    std::to_string(first_seed), std::to_string(count), flag},
                                   {{"JITRUN_SIMD", request}});
  INFO("JITRUN_SIMD=", request, "\n", run.out, run.err);
  CHECK(run.status == 0);
  CHECK_HAS(run.out, fmt::format("0 of {} programs failed", count));
}

void compare_on_each_instruction_set(const char* kind, int count) {
  int first_seed = 0;
  for (const char* request : {"avx512", "always", "avx2,always", "sse4,always"}) {
    compare(kind, std::exchange(first_seed, first_seed + (count / 4)), count / 4, request);
  }
}

TEST_SUITE_BEGIN("simd_random");

TEST_CASE("loops") { compare_on_each_instruction_set("loops", long_tests() ? 20'000 : 200); }

TEST_CASE("kernels with barriers and warp operations") {
  compare_on_each_instruction_set("kernels", long_tests() ? 4'000 : 60);
}

TEST_CASE("a GPU agrees with the unoptimised kernels") {
  on_cuda([] {
    need_gpu();
    compare("kernels", 0, long_tests() ? 1'000 : 20, "avx512", "--cuda");
  });
}

}  // namespace
}  // namespace jitrun::test
