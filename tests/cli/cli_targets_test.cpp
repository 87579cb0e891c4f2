// The command on every target: array forms, launches, bench, inspect and doctor. What needs no GPU
// is in python/test_cli_*.py.
#include "cli/bench/findings.h"
#include "tests/cli/cli_project.h"
#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("cli_targets");

constexpr const char* scale = R"(__constant__ float factor; __device__ int calls;
  __global__ void scale(int n, float* a) {
    __shared__ float tile[TILE];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x >= TILE || i >= n) return;
    tile[threadIdx.x] = a[i];
    a[i] = tile[threadIdx.x] * factor;
    atomicAdd(&calls, 1);
  })";

Words on(Target target, Words words) {
  if (target == Target::cuda) need_gpu();
  words.insert(words.end(), {"--target", std::string(name(target))});
  return words;
}

TEST_CASE("an array form's result is named out") {
  const Project project(R"([[vectorize]] double gap(double x, double y) { return fabs(x - y); }
    [[reduce]] int add(int a, int b) { return a + b; }
    [[stencil(border="wrap")]] double slope(jitrun::window<double, 1> a) { return a(1) - a(-1); })");
  on_targets({Target::parallel, Target::cuda}, [&](Target target) {
    const auto out = [&](const Words& words) {
      return project.run(on(target, words))["arrays"]["out"]["values"];
    };
    CHECK(out({"--entry", "gap", "x=1,2,4", "y=2"}) == Json{1, 0, 2});
    CHECK(out({"--entry", "add", "a=arange:100"}) == Json{4950});
    CHECK(out({"--entry", "slope", "a=1,2,4,8", "out=zeros:4"}) == Json{-6, 3, 6, -3});
  });
}

TEST_CASE("bench times the GPU's copies apart, and restores what they change") {
  const Project project(read_file(test_data("increment.cpp")));
  on_cuda([&] {
    need_gpu();
    Json report = project.json("bench", {"a=ones:1e6", "--repeat", "5"});
    Json& gpu = report["results"][2];
    CHECK(gpu["target"] == "cuda");
    CHECK(gpu["agrees"] == true);
    CHECK(gpu["bytes_moved"] == 16'000'000);
    CHECK(gpu["ms"]["transfer"] > 0);
    CHECK(gpu["ms"]["call"] >= gpu["ms"]["transfer"]);
    CHECK(report["agree"] == true);
  });
}

TEST_CASE("bench finds the variants that are right, and outlives a fault on the GPU") {
  const Project project(std::string(scale) + R"(
    __global__ void stray(int* a) { a[blockDim.x == 64 ? 1L << 40 : 0] = 1; })");
  on_cuda([&] {
    const auto verdicts = [&](Words words) {
      words.insert(words.end(), {"--n", "256", "--block", "32,64,128", "--repeat", "2"});
      Json report = project.json("bench", on(Target::cuda, words));
      Json found = Json::array();
      for (Json& row : report["results"]) found.push_back(row["agrees"]);
      return found;
    };
    CHECK(verdicts({"--entry", "scale", "-DTILE=32,64", "n=256", "a=ones:256", "factor=0",
                    "--expect", "a=zeros:256"}) == Json{true, false, false, true, true, false});
    CHECK(verdicts({"--entry", "stray", "-DTILE=1", "a=0"}) == Json{true, nullptr, true});
  });
}

// Sizes of 10, 100 and so on, each on parallel and on cuda.
Words findings_for(const std::vector<std::array<double, 3>>& cpu_run_transfer) {
  cli::Plan plan{.cases_per_size = 2, .targets = {"parallel", "cuda"}, .swept = "N"};
  std::vector<cli::Measurement> measurements;
  std::int64_t size = 1;
  const auto add = [&](const char* target, double run, double transfer) {
    plan.cases.push_back({.line = {.target = target}, .size = size});
    measurements.push_back({.status = cli::Status::success,
                            .transfer_ms = transfer,
                            .run_ms = run,
                            .call_ms = run + transfer,
                            .bytes_moved = 16'000'000});
  };
  for (const auto& [cpu, run, transfer] : cpu_run_transfer) {
    size *= 10;
    add("parallel", cpu, 0);
    add("cuda", run, transfer);
  }
  return cli::Comparison(plan, measurements).findings();
}

TEST_CASE("bench says when copies make the GPU the slower choice") {
  CHECK_HAS(findings_for({{2, 0.5, 4}}).back(), "Copies make the GPU the slower choice",
            "0.500 ms there, against 2.00 ms on parallel", "moving 16.0 MB takes 4.00 ms");
  CHECK_HAS(findings_for({{2, 3, 4}}).back(), "slower choice even without its copies");
  CHECK(findings_for({{9, 0.5, 4}}).back() ==
        "Fastest: cuda, at 4.50 ms, 2.0 times as fast as parallel.");
}

TEST_CASE("a sweep shows where that changes") {
  CHECK(findings_for({{1, 2, 1}, {3, 2, 2}, {9, 2, 4}, {90, 3, 40}}) ==
        Words{"The results agree.", "Fastest: parallel for N=10 to 100; cuda for N=1000 to 10000.",
              "Copies make the GPU the slower choice for N=100.",
              "With arrays that stay on the GPU: parallel for N=10; cuda for N=100 to 10000."});
}

TEST_CASE("inspect shows the GPU's views as the library does, with no GPU") {
  const Project project("void f(ndarray<double> a) { for (auto i : prange(a.size())) a[i] += 1; }");
  const std::tuple<const char*, Listing, const char*> views[] = {
      {"loops", Listing::loops, "parallel: prange"},
      {"signature", Listing::signature, "a: float64, 1-d array"},
      {"ir", Listing::ir, "define "},
      {"cuda", Listing::cuda, "a[i] += 1;"},
      {"ptx", Listing::ptx, "add.f64"},
      {"resources", Listing::resources, "occupancy"}};
  on_cuda([&] {
    const std::string file = project / "k.cpp";
    const Kernel kernel(load_file(file, {{"target", "cuda"}, {"arch", "sm_90"}}).function());
    for (const auto& [view, listing, part] : views) {
      const std::string shown =
          run_jitrun({"inspect", file, "--show", view, "--target", "cuda", "-o", "arch=sm_90"},
                     {{"CUDA_VISIBLE_DEVICES", ""}})
              .out;
      CHECK_HAS(shown, part);
      CHECK(shown == kernel.inspect(listing, iota(1)));
    }
  });
  CHECK_HAS(project.command("inspect", {"--show", "resources"}).err, "Only target \"cuda\"");
}

TEST_CASE("doctor runs a kernel on each target, and tries the cache") {
  const Finished finished = run_jitrun({"doctor", "--json"}, {{"JITRUN_NUM_THREADS", "3"}});
  CHECK(finished.status == 0);
  Json report = Json::parse(finished.out);
  CHECK(report["version"] == version());
  CHECK(report["parallel"]["facts"]["threads"] == "3");
  CHECK(report["cpu"]["facts"]["processor"] == jit("void f() {}").device());
  CHECK_HAS(report["cpu"]["facts"]["LLVM"].get<std::string>(), "22.");
  CHECK(report["cache"]["facts"]["folder"] == std::getenv("JITRUN_CACHE_DIR"));
  for (const char* subject : {"cpu", "parallel", "cache"}) CHECK(report[subject]["ok"] == true);
  CHECK(report["cuda"]["ok"] == has_gpu());
  on_cuda([&] {
    CHECK_HAS(report["cuda"]["facts"]["NVRTC"].get<std::string>(), "libnvrtc");
    need_gpu();
    CHECK_HAS(report["cuda"]["facts"]["driver"].get<std::string>(), "for CUDA 1");
    CHECK_HAS(report["cuda"]["facts"]["GPU 0"].get<std::string>(), ", sm_", "MiB");
  });
}

TEST_CASE("doctor gives the cause and the remedy of each failure") {
  const Scratch folder;
  const Finished finished = run_jitrun(
      {"doctor"}, {{"JITRUN_NUM_THREADS", "many"},
                   {"JITRUN_CACHE_DIR", folder.write("file", "") + "/cache"},
                   {"LD_LIBRARY_PATH", library_path_with(library_folder() / "stand-in-driver")},
                   {"STAND_IN_DRIVER", "version=11080"}});
  CHECK(finished.status == 4);
  CHECK_HAS(finished.out, "cpu: ok", "parallel: not usable", "JITRUN_NUM_THREADS");
  CHECK_HAS(finished.out, "cuda: not usable", "CUDA 11.8", "Update the driver");
  CHECK_HAS(finished.out, "cache: not usable", "Not a directory", "Set JITRUN_CACHE_DIR");
  CHECK(finished.err == "jitrun: these targets do not work: parallel.\n");
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
