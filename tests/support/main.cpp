// Runs the tests with a cache of their own, and reports what could not run here.
#define DOCTEST_CONFIG_IMPLEMENT
#include <fstream>

#include "tests/support/support.h"

int main(int argc, char** argv) try {
  const jitrun::test::Scratch cache;
  ::setenv("JITRUN_CACHE_DIR", cache.path().c_str(), 1);
  for (const char* setting : {"JITRUN_LOG", "JITRUN_NUM_THREADS", "JITRUN_CACHE_MAX_MB"})
    ::unsetenv(setting);

  // tests/CMakeLists.txt explains this file. It is not for the processes that tests start.
  std::ofstream cuda_report;
  if (const char* path = std::getenv("JITRUN_TEST_CUDA_REPORT")) cuda_report.open(path);
  ::unsetenv("JITRUN_TEST_CUDA_REPORT");

  const int status = doctest::Context(argc, argv).run();
  std::string skips = jitrun::test::skip_report();
  if (const int count = jitrun::test::cuda_skip_count(); count != 0) {
    const std::string line =
        fmt::format("{} cuda runs skipped: there is no {}\n", count,
                    jitrun::test::has_nvrtc() ? "GPU, so they were only compiled" : "NVRTC");
    if (!(cuda_report << line << std::flush)) skips += line;
  }
  if (!skips.empty()) fmt::print("{}{}", jitrun::test::skip_heading, skips);
  return status == 0 && !skips.empty() ? jitrun::test::skip_status : status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
