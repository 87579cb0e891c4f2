// The jitrun command: values, reports and exit statuses.
#include "tests/cli/cli_project.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("cli");

TEST_CASE("the tutorial's loop gives 20000000 on every target") {
  const Project project(read_file(test_data("increment.cpp")));
  on_every_target([&](Target target) {
    if (target == Target::cuda) need_gpu();
    const Words words{"a=ones:10000000", "--target", std::string(name(target))};
    const Finished text = project.command("run", words);
    CHECK_HAS(text.out, fmt::format("increment ran on {} (", name(target)), "cache: miss",
              "sum 20000000");
    CHECK(text.err.empty());
    Json json = project.run(words);
    CHECK(json["arrays"] ==
          Json::parse(R"({"a": {"dtype": "float64", "shape": [10000000], "sum": 20000000}})"));
    CHECK(json["target"] == name(target));
    CHECK(json["cache"] == "disk");
    CHECK(json["return"].is_null());
    CHECK((json["ms"]["transfer"] > 0) == (target == Target::cuda));
  });
}

TEST_CASE("lists and generators take the parameter's type, or float64") {
  const Project ints("void f(ndarray<short> a) {}");
  CHECK(ints.array("1,-2,3") ==
        Json::parse(R"({"dtype": "int16", "shape": [3], "sum": 2, "values": [1, -2, 3]})"));
  CHECK(ints.array("7")["values"] == Json{7});
  CHECK(ints.array("zeros:4096").contains("values"));
  CHECK_FALSE(ints.array("zeros:4097").contains("values"));
  CHECK_HAS(ints.failure(2, {"a=1,2.5"}), "'2.5' is not a value of type int16");
  CHECK_HAS(ints.failure(2, {"a=1,40000"}), "'40000'");
  CHECK_HAS(ints.failure(2, {"a=arange:40000"}), "does not fit in int16");
  CHECK_HAS(ints.failure(2, {"a=ones:3:float32"}), "'a' is float32[3]", "ndarray<short>");
  CHECK_HAS(ints.failure(2, {"a=onse:3"}), "zeros, ones, arange and rand");
  CHECK_HAS(ints.failure(2, {"a=ones:-3"}), "whole number");

  const Project any("void f(auto a) {}");
  CHECK(any.array("arange:2x2") ==
        Json::parse(R"({"dtype": "float64", "shape": [2, 2], "sum": 6, "values": [0, 1, 2, 3]})"));
  CHECK(any.array("ones:1:bool")["values"] == Json{true});
  CHECK(any.array("1+2j,-1e-1j:complex128")["values"] == Json::parse("[[1, 2], [0, -0.1]]"));
  CHECK(any.array("nan,inf,-inf")["values"] == Json{"nan", "inf", "-inf"});
}

TEST_CASE("rand is uniform, and fixed by the name and the seed") {
  const Project project("void f(ndarray<float> a, ndarray<float> b) {}");
  Json first = project.run({"a=rand:4000", "b=rand:4000"})["arrays"];
  CHECK(first["a"]["sum"].get<double>() == doctest::Approx(2000).epsilon(0.04));
  CHECK(std::ranges::all_of(first["a"]["values"], [](double x) { return x >= 0 && x < 1; }));
  CHECK(first["a"] != first["b"]);
  CHECK(first["a"] == project.run({"b=rand:1", "a=rand:4000", "--seed", "0"})["arrays"]["a"]);
  CHECK(first["a"] != project.run({"b=rand:1", "a=rand:4000", "--seed", "1"})["arrays"]["a"]);
}

TEST_CASE("scalars, results, options, macros and printf") {
  const Project project(R"(#include <extra.h>
    struct Out { double x; int n[2]; };
    Out f(double x, int n, bool on = true) { printf("hello\n"); return {x * K + EXTRA, {n, on}}; })");
  project.write("inc/extra.h", "#define EXTRA 0.25");
  const Words words{"-D", "K=2", "x=-1.5", "-I", "inc", "-o", "opt=1", "n=7", "-o", "cache=false"};
  CHECK_HAS(project.command("run", words).out, "hello\n", "cache: off", "return.x: -2.75",
            "return.n[0]: 7");
  CHECK(project.run(words)["return"] == Json::parse(R"({"x": -2.75, "n[0]": 7, "n[1]": 1})"));
  CHECK(project.command("run", {"-DK=1", "-Iinc", "x=1", "n=1", "on=false", "--json"}).err ==
        "hello\n");
}

TEST_CASE("a pair's numbers are named") {
  const Project project("#include <utility>\nauto f() { return std::pair(1.5, 2); }");
  CHECK(project.run({})["return"] == Json::parse(R"({"first": 1.5, "second": 2})"));
}

TEST_CASE("each kind of error has its exit status") {
  const Project project("int f(int n) { return n + BAD; }");
  CHECK_HAS(project.failure(2, {"n=1", "-o", "target_backend=cuda"}),
            "Did you mean target=\"cuda\"?");
  CHECK_HAS(project.failure(3, {"n=1"}), "k.cpp:1:27: error: use of undeclared identifier 'BAD'",
            "^");
  CHECK_HAS(project.failure(2, {"-DBAD=1"}), "needs a value for 'n'");
  CHECK_HAS(project.failure(2, {"-DBAD=1", "m=1"}), "f(int n) has no parameter 'm'");
  CHECK_HAS(project.failure(2, {"-DBAD=1", "n=1.5"}), "'n' is 1.5 (float64)", "int");
  CHECK_HAS(project.failure(2, {"-DBAD=1", "n=1", "n=2"}), "given twice");
  CHECK_HAS(project.failure(2, {"-DBAD=1", "n=1", "--n", "4"}), "not a __global__ kernel");
  CHECK_HAS(project.failure(2, {"--frobnicate"}), "--frobnicate");
  CHECK(run_jitrun({"run", "absent.cpp"}).status == 2);
  CHECK(run_jitrun({"rnu"}).status == 2);
}

TEST_CASE("warnings go to standard error, and the log is quiet unless asked") {
  const Project project("int f() { return 1; }");
  CHECK(project.command("run", {}).err.empty());
  CHECK_HAS(project.command("run", {"--target", "parallel"}).err,
            "k.cpp:1:5: warning: the function has no parallel loop");
  CHECK_HAS(project.command("run", {}, {{"JITRUN_LOG", "info"}}).err,
            "[jitrun] [info] f() on cpu: cache disk");
}

TEST_CASE("check compiles every kernel that is not a template, and runs nothing") {
  const Project project(
      R"([[jit]] void a(ndarray<int, 2> x, float k) { for (auto i : prange(2)) printf("ran"); }
    [[jit]] void b(auto x) { for (auto i : prange(2)) x[i] = BAD; })");
  CHECK(project.command("check", {"-DBAD=x"}).out ==
        "a: ok on cpu\nb: a template; give it arguments to compile it\n");
  CHECK(project.command("check", {"-DBAD=x", "--entry", "b", "x=1,2"}).status == 3);
  on_cuda([&] {
    const Words cuda{"-DBAD=1", "--entry", "a", "--target", "cuda", "-o", "arch=sm_90"};
    CHECK(project.command("check", cuda, {{"CUDA_VISIBLE_DEVICES", ""}}).out == "a: ok on cuda\n");
  });
}

TEST_CASE("check passes over a template that its arguments could not decide") {
  const Project project("template <int N> int f() { return N; }");
  CHECK_HAS(project.command("check", {}).out, "f: a template");
}

TEST_CASE("options lists every option") {
  const std::string listing = run_jitrun({"options"}).out;
  for (const OptionInfo& option : known_options())
    CHECK_HAS(listing, option.name + "\n", option.help);
}

TEST_CASE("a __global__ kernel, with its grid and its variables") {
  const Project project(R"(__constant__ int step[2]; __device__ int calls;
    __global__ void k(int* a) { extern __shared__ int s[]; s[threadIdx.x] = step[blockIdx.y]; atomicAdd(a, s[threadIdx.x]); atomicAdd(&calls, 1); })");
  CHECK_HAS(project.failure(2, {"--target", "cuda", "a=0"}), "--grid and --block");
  on_every_target([&](Target target) {
    if (target == Target::cuda) need_gpu();
    const std::string on(name(target));
    Json json = project.run({"--target", on, "a=0", "step=1,10", "calls=5", "--grid", "1,2",
                             "--block", "3", "--shared", "12"});
    CHECK(json["arrays"]["a"]["sum"] == 33);
    CHECK(json["arrays"]["calls"]["sum"] == 11);
    CHECK(json["cache"] == "miss");
    CHECK(project.run({"--target", on, "a=0", "step=1", "--n", "32", "--shared",
                       "128"})["arrays"]["a"]["sum"] == 32);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
