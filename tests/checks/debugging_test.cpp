// debug and lineinfo on the CPU, as the real gdb and perf see them.

#include <unistd.h>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("debugging");

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// One computation in both forms, in a folder that is not the working one.
class Sources {
 public:
  Sources() {
    folder_.write("my kernels/step.h", R"(inline __device__ float step(float x) {
      const float half = x / 2;
      return half + 1;
    })");
    folder_.write("my kernels/loop.cpp", R"(#include "step.h"
      void settle(ndarray<float> a, int rounds) {
        for (auto i : prange(a.size())) {
          float x = a[i];
          for (int r = 0; r < rounds; ++r) x = step(x);
          a[i] = x;
        }
      })");
    folder_.write("my kernels/kernel.cu", R"(#include "step.h"
      __global__ void settle(float* a, int rounds) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        __syncthreads(); float x = a[i];
        for (int r = 0; r < rounds; ++r) x = step(x);
        a[i] = x;
      })");
  }

  Words command(const std::string& file, int rounds, const Words& options) const {
    Words words{binary_folder() / "jitrun", "run", folder_ / "my kernels" / file, "a=arange:64",
                fmt::format("rounds={}", rounds)};
    if (file.ends_with(".cu")) words = words + Words{"--grid", "2", "--block", "32"};
    for (const std::string& option : options) words = words + Words{"-o", option};
    return words;
  }

  Finished run(const Words& command) const {
    return run_process(
        command, {{"TMPDIR", folder_.path()}, {"HOME", folder_.path()}, {"DEBUGINFOD_URLS", {}}},
        folder_.path());
  }

  // A container may lack the tool, or forbid what it needs.
  bool can_run(const Words& trial) const {
    const Finished finished = run(trial);
    if (finished.status != 0) skip("" + trial[0] + " does not work here: " + finished.err);
    return finished.status == 0;
  }

  std::string debug(const Words& commands, const Words& program) const {
    Words words{"gdb", "-nx", "-batch", "-d", "my kernels", "-ex", "set breakpoint pending on"};
    for (const std::string& command : commands) words = words + Words{"-ex", command};
    const Finished finished = run(words + Words{"--args"} + program);
    return finished.out + finished.err;
  }

 private:
  Scratch folder_;
};

TEST_CASE("gdb stops at a source line, and shows the line and the variables") {
  const Sources sources;
  if (!sources.can_run({"gdb", "-nx", "-batch", "-ex", "run", "true"})) return;
  for (const std::string file : {"loop.cpp", "kernel.cu"}) {
    CAPTURE(file);
    const std::string unoptimised =
        sources.debug({"break " + file + ":6 if i == 38", "run", "print x", "break step.h:3",
                       "continue", "print half", "up", "print i"},
                      sources.command(file, 1, {"debug=true", "opt=0"}));
    CHECK_HAS(unoptimised, "settle", "at " + file + ":6", "a[i] = x;", "$1 = 20\n", "step.h:3",
              "$2 = 19.5\n", "at " + file + ":5", "$3 = 39\n");

    const Words optimised = sources.command(file, 1, {"debug=true", "target=parallel"});
    REQUIRE(sources.run(optimised).status == 0);
    CHECK_HAS(sources.debug({"break " + file + ":6", "run"}, optimised), "hit Breakpoint 1",
              "at " + file + ":6");  // With code from the cache.
  }
  const std::string indices =
      sources.debug({"break kernel.cu:6 if threadIdx.x == 5 && blockIdx.x == 1", "run", "print i",
                     "print blockDim", "print gridDim.x"},
                    sources.command("kernel.cu", 1, {"debug=true"}));
  CHECK_HAS(indices, "$1 = 37\n", "$2 = {x = 32, y = 1, z = 1}\n", "$3 = 2\n");
}

TEST_CASE("perf shows the kernel's name and its lines, after the process has ended") {
  const Sources sources;
  const Words record{"perf", "record", "--no-buildid-cache", "--event", "cpu-clock:u"};
  if (!sources.can_run(record + Words{"true"})) return;
  for (const std::string file : {"loop.cpp", "kernel.cu"}) {
    CAPTURE(file);
    // The first run compiles, so that the second spends its time in the kernel.
    REQUIRE(sources.run(sources.command(file, 0, {"lineinfo=true"})).status == 0);
    REQUIRE(sources.run(record + sources.command(file, 3'000'000, {"lineinfo=true"})).status == 0);
    const auto hottest = [&](const char* key) {
      return sources
          .run({"perf", "report", "--stdio", "--quiet", "--percent-limit", "20", "--sort", key})
          .out;
    };
    CHECK_HAS(hottest("symbol"), "[.] settle.");
    CHECK_HAS(hottest("srcfile"), "step.h");
  }
}

TEST_CASE("code for the tools is never loaded from a folder that others can write to") {
  const Scratch scratch;
  const std::string file = scratch.write("f.cpp", "int f() { return 7; }");
  const auto run = [&] {
    return run_jitrun({"run", file, "-o", "lineinfo=true"}, {{"TMPDIR", scratch.path()}});
  };
  const std::filesystem::path folder = scratch / fmt::format("jitrun-{}", ::geteuid());
  for (int round = 0; round < 2; ++round) CHECK(run().status == 0);
  CHECK(std::ranges::distance(std::filesystem::directory_iterator(folder)) == 1);

  std::filesystem::permissions(folder, std::filesystem::perms::all);
  const Finished refused = run();
  CHECK(refused.status == 4);
  CHECK_HAS(refused.err, folder, "only you can write");
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
