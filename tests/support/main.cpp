// Runs the tests with a cache of their own, and counts what needed a GPU that is not here.
#define DOCTEST_CONFIG_IMPLEMENT
#include "tests/support/support.h"

int main(int argc, char** argv) try {
  const jitrun::test::Scratch cache;
  ::setenv("JITRUN_CACHE_DIR", cache.path().c_str(), 1);
  for (const char* setting : {"JITRUN_LOG", "JITRUN_NUM_THREADS", "JITRUN_CACHE_MAX_MB"})
    ::unsetenv(setting);

  const int status = doctest::Context(argc, argv).run();
  if (const int skips = jitrun::test::skip_count(); skips != 0) {
    fmt::print("{} cuda runs skipped: there is no {}\n", skips,
               jitrun::test::has_nvrtc() ? "GPU, so they were only compiled" : "NVRTC");
  }
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
