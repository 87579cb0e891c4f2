// Making bundles with the library, and running from them.
#include "tests/bundle/bundling.h"

namespace jitrun::test {
namespace {

TEST_SUITE("bundle") {
  TEST_CASE_FIXTURE(Shop, "every form runs from a bundle, and no cache is made") {
    constexpr const char* source = R"~(
      [[jit]] void increment(ndarray<int> a) { for (auto i : prange(a.size())) a[i] += 1; }
      [[vectorize]] double add(double a, double b) { return a + b; }
      [[guvectorize("(n)->()")]] void last(ndarray<const int> x, int& out) { out = x[x.size() - 1]; }
      [[reduce]] template <class T> auto total(T a, T b) { return a + b; }
      [[stencil]] int ahead(jitrun::window<int, 1> a) { return a(1); })~";
    constexpr const char* kernels = R"(
      __constant__ int step;
      __global__ void advance(int* a) { a[threadIdx.x] += step; }
      template <class T> __global__ void negate(T* a) { a[threadIdx.x] = -a[threadIdx.x]; })";
    on_every_target([&](Target target) {
      if (target == cuda && !has_nvrtc()) throw Skipped();
      const Options options{{"target", target}};
      bundle([&](const Runtime& runtime) {
        const Module module = runtime.load(source, options);
        std::vector<int> one(1), two(2);
        module.function("increment").compile({one});
        module.function("add").compile({std::vector<double>(1), 0.5});
        module.function("last").compile({View(one.data(), {1, 1})});
        module.function("total").compile({std::vector<std::int8_t>(1)});
        module.function("ahead").compile({two});
        const Module global = runtime.load(kernels, options);
        global.function("advance").compile({one});
        global.function("negate").compile({one});
      });
      if (target == cuda) need_gpu();

      const Runtime runtime = shipped();
      const Module module = runtime.load(source, options);
      std::vector<int> a = iota<int>(6);
      CHECK(module.function("increment")(a).report().cache == Cache::bundle);
      CHECK(a == std::vector{1, 2, 3, 4, 5, 6});
      const Result sums = module.function("add")(iota(3), 0.5);
      CHECK(sums.report().cache == Cache::bundle);
      CHECK(to_vector<double>(sums.array()) == std::vector{0.5, 1.5, 2.5});
      CHECK(to_vector<int>(module.function("last")(View(a.data(), {2, 3})).array()) ==
            std::vector{3, 6});
      CHECK(module.function("total")(std::vector<std::int8_t>(1'000'000, 3)).value<int>() ==
            3'000'000);
      CHECK(to_vector<int>(module.function("ahead")(a).array()) == std::vector{2, 3, 4, 5, 6, 0});

      const Module global = runtime.load(kernels, options);
      global.set("step", 10);
      global.function("advance").launch({.grid = 1, .block = 6}, a);
      CHECK(global.function("negate").launch({.grid = 1, .block = 2}, a).report().cache ==
            Cache::bundle);
      CHECK(a == std::vector{-11, -12, 13, 14, 15, 16});
      CHECK(!fs::exists(folder / "unused"));
    });
  }

  TEST_CASE_FIXTURE(Shop,
                    "specialised values, layouts, structs, pointers and host functions go in") {
    constexpr const char* source = R"(
      double rate(int);
      struct Columns { ndarray<const double> x; int scale; };
      [[jit(specialize=["n"])]] int cube(int n) { return n * n * n; }
      [[jit]] void copy(ndarray<const double> a, ndarray<double> b) { b[0] = a[1]; }
      [[jit]] double first(Columns c) { return c.x[0] * c.scale; }
      [[jit]] double taxed(int k) { return 100 * rate(k); })";
    std::vector<double> a = iota(8);
    const View front(a.data(), {4}), shifted(&a[1], {4}), strided(a.data(), {2}, {32});
    std::vector<double> b(1);
    bundle([&](const Runtime& runtime) {
      const Module module = runtime.load(source);
      module.function("cube").compile({3});
      module.function("copy").compile({front, shifted});
      module.function("copy").compile({strided, b});
      module.function("first").compile({record(b, 2)});
      module.function("taxed").pointer<double(int)>();
      CHECK_FAILS(TargetError, module.function("cube")(3), "runs nothing");
    });

    const Runtime runtime = shipped();
    runtime.add_function("rate", +[](int k) { return k / 4.0; });
    const Module module = runtime.load(source);
    CHECK(module.function("cube")(3).value<int>() == 27);
    CHECK_FAILS(TargetError, module.function("cube")(4), "but with n=3", "without n=4");
    module.function("copy")(shifted, front);
    module.function("copy")(strided, b);
    CHECK(std::pair(a[0], b[0]) == std::pair(2.0, 4.0));
    CHECK_FAILS(TargetError, module.function("copy")(front, b), "nearest entry", "copy(");
    CHECK(module.function("first")(record(b, 3)).value<double>() == 12);
    const Function taxed = module.function("taxed");
    CHECK(taxed.pointer<double(int)>()(1) == 25);
  }

  TEST_CASE_FIXTURE(Shop, "what is missing is compiled, or refused with the nearest entry") {
    bundle([](const Runtime& runtime) { runtime.jit(twice).compile({1.0F}); });
    CHECK(shipped().jit(twice, {{"cache", false}})(2.0F).report().cache == Cache::bundle);
    CHECK(shipped().jit(twice).is_compiled({2.0F}));
    CHECK(!shipped().jit(twice).is_compiled({2.0}));

    CHECK_FAILS(TargetError, shipped().jit(twice)(2.0), "No bundle holds twice(float64) on cpu",
                "app.jrb, is twice(float32) on cpu", "jitrun bundle", "turned off");
    CHECK_FAILS(TargetError, shipped().jit(twice, {{"opt", 1}})(2.0F), "but without opt=1");
    CHECK_FAILS(TargetError, shipped().jit(twice, {{"target", "parallel"}})(2.0F),
                "twice(float32) on parallel", "is twice(float32) on cpu");
    CHECK_FAILS(TargetError, shipped().jit(twice, {{"defines", "A=1"}}), "without defines=A=1");
    CHECK_FAILS(TargetError, shipped().jit(std::string(twice) + " "), "another source text");
    CHECK_FAILS(TargetError, shipped().jit(twice).inspect(Listing::ir, {2.0F}), "turned off");
    CHECK_FAILS(TargetError, Runtime({.compile = false}).jit(twice), "None was given");

    const Result compiled = shipped(true).jit(twice)(2.0);
    CHECK(std::pair(compiled.value<double>(), compiled.report().cache) ==
          std::pair(4.0, Cache::miss));
  }

  TEST_CASE_FIXTURE(Shop, "an edited source or header is never served old code") {
    const std::string text = "#include \"k.h\"\nint f() { return K; }";
    const std::string main = folder.write("src/main.cpp", text);
    const auto defining = [](int k) { return fmt::format("#define K {}\n", k); };
    folder.write("second/k.h", defining(1));
    const Options options{
        {"include_dirs", {folder / "first", folder / "second", folder / "third"}}};
    bundle(
        [&](const Runtime& runtime) { runtime.load_file(main, options).function().compile({}); });
    const auto run = [&](const Runtime& runtime) {
      return runtime.load_file(main, options).function()().value<int>();
    };
    CHECK(run(shipped()) == 1);

    SUBCASE("none of them is there") {
      fs::remove_all(folder / "src");
      fs::remove_all(folder / "second");
      CHECK(run(shipped()) == 1);
      CHECK(shipped().load_file("main.cpp", options).function()().value<int>() == 1);
      CHECK(shipped().jit(text, options)().value<int>() == 1);
      CHECK_FAILS(ArgumentError, shipped().load_file("other.cpp"), "cannot read other.cpp");
    }
    SUBCASE("a header is deleted from beside the source") {
      folder.write("src/k.h", defining(4));
      bundle(
          [&](const Runtime& runtime) { runtime.load_file(main, options).function().compile({}); });
      fs::remove(folder / "src/k.h");
      CHECK(run(shipped(true)) == 1);
    }
    SUBCASE("the source") {
      folder.write("src/main.cpp", "#include \"k.h\"\nint f() { return -K; }");
      CHECK_FAILS(TargetError, run(shipped()), "main.cpp, but made from another source text");
      CHECK(run(shipped(true)) == -1);
    }
    for (const char* header : {"second/k.h", "first/k.h", "src/k.h", "third/k.h"}) {
      SUBCASE(header) {
        fs::remove(folder / "second/k.h");
        folder.write(header, defining(2));
        CHECK_FAILS(TargetError, run(shipped()), "another text of", header);
        CHECK(run(shipped(true)) == 2);
      }
    }
    SUBCASE("from add_header") {
      const Runtime same = shipped(), edited = shipped();
      same.add_header("k.h", defining(1));
      edited.add_header("k.h", defining(3));
      CHECK(run(same) == 1);
      CHECK_FAILS(TargetError, run(edited), "another text of k.h");
    }
  }

  TEST_CASE_FIXTURE(Shop, "messages name the source as it is registered") {
    const std::string warns = "int f(int n) {\n  int half = 0.5;\n  return n;\n}";
    const std::string main = folder.write("built.cpp", warns);
    bundle([&](const Runtime& runtime) { runtime.load_file(main).function().compile({1}); });
    const Function function = shipped().jit(warns);
    function(1);
    CHECK_HAS(function.warnings().at(0), "<source>:2:", "half = 0.5;");
  }

  TEST_CASE_FIXTURE(Shop, "damage anywhere is found, and is compiled around or named") {
    bundle([](const Runtime& runtime) { runtime.jit(twice).compile({1}); });
    const std::string whole = read_file(file);
    std::vector<std::string> damaged{"", whole.substr(0, 20), whole.substr(0, whole.size() - 1),
                                     whole + "x"};
    for (std::size_t at = 0; at < whole.size(); at += at < 200 ? 1 : 97)
      damaged.emplace_back(whole)[at] ^= 1;
    for (const std::string& bytes : damaged) {
      overwrite(file, bytes);
      CHECK_FAILS(TargetError, shipped().jit(twice), file.string(), "damaged", "jitrun bundle");
      CHECK_FAILS(ArgumentError, bundle_info(file), file.string(), "damaged");
    }
    CHECK(shipped(true).jit(twice)(4).value<int>() == 8);
    CHECK_HAS(messages.text(LogLevel::warning), file.string(), "damaged");
    fs::remove(file);
    CHECK_FAILS(TargetError, shipped().load_file("k.cpp"), file.string(), "No such file");
  }

  TEST_CASE_FIXTURE(Shop, "bad requests leave the old bundle as it was") {
    CHECK_FAILS(OptionError, BundleWriter({.cpus = {"haswell"}}), "'haswell'", "x86-64-v3");
    CHECK_FAILS(OptionError, BundleWriter({.archs = {"90"}}), "sm_90");
    CHECK_FAILS(ArgumentError, BundleWriter().write(file), "nothing to bundle");
    CHECK_FAILS(ArgumentError, BundleWriter().add(file), "No such file");

    overwrite(file, "old");
    const auto for_v2_alone = [](const Runtime& runtime) {
      runtime.jit("#ifdef __AVX2__\n#error too new\n#endif\nvoid f() {}").compile({});
    };
    CHECK_FAILS(CompileError, bundle(for_v2_alone, {.cpus = {"x86-64-v2", "x86-64-v3"}}), "too new",
                "compiling for x86-64-v3");
    CHECK(read_file(file) == "old");
  }

  TEST_CASE_FIXTURE(Shop, "a GPU gets the nearest architecture that it can run, or else PTX") {
    on_cuda([&] {
      if (!has_nvrtc()) throw Skipped();
      constexpr const char* source = "__global__ void f(int* a) { *a = __CUDA_ARCH__; }";
      std::vector<int> a(1);
      const auto bundle_for = [&](std::vector<std::string> archs) {
        bundle([&](const Runtime& r) { r.jit(source, {{"target", cuda}}).compile({a}); },
               {.archs = std::move(archs)});
      };
      const auto chosen = [&](const Runtime& runtime) {
        runtime.jit(source, {{"target", cuda}}).launch({.grid = 1, .block = 1}, a);
        return a[0];
      };
      bundle_for({"sm_75", "sm_80", "sm_90"});
      const BundleInfo info = bundle_info(file);
      REQUIRE(info.entries.size() == 3);
      CHECK_HAS(info.entries[2].platform, "x86-64-v2, sm_90, CUDA 1");
      need_gpu();

      const int own = chosen(default_runtime());
      CHECK(chosen(shipped()) == (own >= 900 ? 900 : own >= 800 ? 800 : 750));
      bundle_for({"sm_75"});
      CHECK(chosen(shipped()) == 750);
      if (own >= 1000) return;
      bundle_for({"sm_100"});
      CHECK_FAILS(TargetError, chosen(shipped()), "but for x86-64-v2, sm_100", "this machine is");
    });
  }
}

}  // namespace
}  // namespace jitrun::test
