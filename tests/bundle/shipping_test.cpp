// From a program's calls to a folder that runs with no compiler: records, the command, the sample.
#include <nlohmann/json.hpp>

#include "tests/bundle/bundling.h"

namespace jitrun::test {
namespace {

constexpr const char* level_source = R"(
int level() {
#if defined(__AVX512F__)
  return 4;
#elif defined(__AVX2__)
  return 3;
#elif defined(__SSE4_2__)
  return 2;
#endif
  return 1;
})";

constexpr const char* emulator = "/usr/bin/qemu-x86_64";

bool has_emulator() {
  const bool is_there = fs::exists(emulator) && JITRUN_SANITIZER_OWNS_HEAP == 0;
  if (!is_there) skip("qemu-x86_64 is not installed, or this is a sanitizer's build");
  return is_there;
}

// What an application ships, in a folder that cannot be written.
class Shipment {
 public:
  explicit Shipment(std::initializer_list<fs::path> files) {
    for (const fs::path& file : files) fs::copy_file(file, folder_ / file.filename());
    fs::copy_file(library_folder() / "libjitrun.so.2", folder_ / "libjitrun.so.2");
    fs::permissions(folder_.path(), fs::perms::owner_write, fs::perm_options::remove);
  }
  Shipment(const Shipment&) = delete;
  Shipment& operator=(const Shipment&) = delete;
  ~Shipment() { fs::permissions(folder_.path(), fs::perms::owner_write, fs::perm_options::add); }

  Finished run(const std::vector<std::string>& command, Environment environment = {}) const {
    environment.insert({{"LD_LIBRARY_PATH", library_path_with(folder_.path())},
                        {"CUDA_HOME", folder_ / "absent"},
                        {"JITRUN_CACHE_DIR", folder_ / "cache"}});
    return run_process(command, environment, folder_.path());
  }
  bool has_cache() const { return fs::exists(folder_ / "cache"); }

 private:
  Scratch folder_;
};

TEST_SUITE("shipping") {
  TEST_CASE("the sample runs from a folder with only the library and its bundle") {
    const Shipment shipment{binary_folder() / "sample-shipped", binary_folder() / "shipped.jrb"};
    const auto check = [&](const std::vector<std::string>& command) {
      const Finished run = shipment.run(command);
      CHECK_MESSAGE(run.status == 0, run.err);
      CHECK_HAS(run.out, "46.98", "from the bundle");
      CHECK(!shipment.has_cache());
    };
    on_every_target([&](Target target) {
      if (target == cuda) need_gpu();
      check({"./sample-shipped", std::string(name(target))});
    });
    if (!has_emulator()) return;
    for (const char* model : {"Nehalem", "Haswell"})
      check({emulator, "-cpu", model, "./sample-shipped"});
  }

  TEST_CASE_FIXTURE(Shop, "each processor gets the highest level that it has") {
    folder.write("level.cpp", level_source);
    REQUIRE(command({"bundle", "level.cpp", "--output", "app.jrb"}).status == 0);
    const Shipment shipment{binary_folder() / "jitrun", file};
    const auto run = [&](std::vector<std::string> words, Environment environment = {}) {
      words.insert(words.end(), {"./jitrun", "run", "level.cpp", "--json"});
      environment.emplace("JITRUN_BUNDLES", "app.jrb");
      return shipment.run(words, environment);
    };
    const auto level = [](const Finished& finished) {
      return nlohmann::json::parse(finished.out).at("return").get<int>();
    };
    CHECK(level(run({})) == jit(level_source, {{"cache", false}})().value<int>());
    CHECK(level(run({}, {{"JITRUN_SIMD", "sse4"}})) == 2);
    if (!has_emulator()) return;
    CHECK(level(run({emulator, "-cpu", "Nehalem"})) == 2);
    CHECK(level(run({emulator, "-cpu", "SandyBridge"})) == 2);
    CHECK(level(run({emulator, "-cpu", "Haswell"})) == 3);
    CHECK(level(run({emulator, "-cpu", "Haswell,-xsave"})) == 2);
    const Finished too_old = run({emulator, "-cpu", "core2duo"});
    CHECK(too_old.status == 4);
    CHECK_HAS(too_old.err, "x86-64-v2 or x86-64-v3 or x86-64-v4, and this machine is x86-64.",
              "cannot open its compiler");
  }

  TEST_CASE_FIXTURE(Shop, "a bundle of another release is refused, and can be rebuilt") {
    folder.write("k.h", "#define K 7 // caf\xe9\n");
    folder.write("k.cpp", "#include \"k.h\"\nint f() { return K; } // na\xefve");
    REQUIRE(command({"bundle", "k.cpp", "--cpu", "x86-64", "--output", "app.jrb"}).status == 0);
    fs::remove(folder / "k.h");
    fs::remove(folder / "k.cpp");

    const Scratch next;
    fs::copy_file(library_folder() / "libjitrun.so.2", next / "libjitrun.so.2");
    fs::create_symlink(library_folder() / "libjitrun-compiler.so", next / "libjitrun-compiler.so");
    change_build_id(next / "libjitrun.so.2");
    const Environment upgraded{{"LD_LIBRARY_PATH", library_path_with(next.path())}};
    Environment shipped = from_bundle;
    shipped.insert(upgraded.begin(), upgraded.end());

    const Finished refused = command({"run", "k.cpp"}, shipped);
    CHECK(refused.status == 4);
    CHECK_HAS(refused.err, "app.jrb is of another release", "jitrun bundle " + file.string());
    CHECK_HAS(command({"bundle", "app.jrb", "--list"}, upgraded).out, "another release");
    CHECK_HAS(command({"bundle", "app.jrb", "--output", "app.jrb", "--list"}, upgraded).out,
              "f() on cpu\n    x86-64 ");
    CHECK_HAS(command({"run", "k.cpp", "--json"}, shipped).out, "\"return\":7", "\"bundle\"");
  }

  TEST_CASE_FIXTURE(Shop, "processes add to one record, whose calls can be bundled anywhere") {
    folder.write("kernels/twice.cpp", "#include <two.h>\nauto twice(auto x) { return TWO * x; }");
    folder.write("include/two.h", "#define TWO 2");
    folder.write("half.cpp", "[[vectorize]] float half_of(float x) { return x / 2; }");
    const std::vector<std::vector<std::string>> runs{
        {"run", "kernels/twice.cpp", "-I", "include", "x=21"},
        {"run", "kernels/twice.cpp", "-I", "include", "x=0.25"},
        {"run", "half.cpp", "x=ones:5:float32", "out=zeros:5:float64", "--target", "parallel"}};
    const Environment recording{{"JITRUN_RECORD", "calls.json"}};
    together(3, [&](int k) { CHECK(command(runs[k], recording).status == 0); });
    const std::string record = read_file(folder / "calls.json");
    command(runs[0], recording);
    folder.write("bad.cpp", "template <class T> int f(T x) { return x.size; }");
    CHECK(command({"run", "bad.cpp", "x=1"}, recording).status == 3);
    CHECK(read_file(folder / "calls.json").starts_with(record.substr(0, record.size() - 4)));

    for (const char* source : {"kernels", "include", "half.cpp"}) fs::remove_all(folder / source);
    const Finished made = run_jitrun({"bundle", folder / "calls.json", "--output", file});
    REQUIRE_MESSAGE(made.status == 0, made.err);
    for (const auto& run : runs) CHECK_HAS(command(run, from_bundle).out, "bundle");
  }

  TEST_CASE_FIXTURE(Shop, "an old record or bundle does not bring back a file's old text") {
    const auto edit = [&](int k) { folder.write("k.h", fmt::format("#define K {}", k)); };
    folder.write("k.cpp", "#include \"k.h\"\nint f() { return K; }");
    edit(1);
    command({"run", "k.cpp"}, {{"JITRUN_RECORD", "calls.json"}});
    command({"bundle", "k.cpp", "--cpu", "x86-64", "--output", "old.jrb"});
    edit(2);
    CHECK_HAS(command({"bundle", "calls.json", "old.jrb", "--output", "app.jrb"}).err,
              "k.h has changed");
    for (const char* source : {"k.h", "k.cpp"}) fs::remove(folder / source);
    CHECK_HAS(command({"run", "k.cpp"}, from_bundle).out, "return: 2");
    CHECK_HAS(command({"bundle", "app.jrb", "old.jrb", "--output", "both.jrb"}).err,
              "different texts of");
  }

  TEST_CASE_FIXTURE(Shop,
                    "sources with one text keep their own headers, which serve a compile too") {
    constexpr const char* text = "#include \"k.h\"\nauto f(auto x) { return K * x; }";
    bundle([&](const Runtime& runtime) {
      for (const std::string k : {"2", "3"}) {
        folder.write(k + "/k.h", "#define K " + k);
        runtime.load_file(folder.write(k + "/k.cpp", text)).function().compile({1});
        fs::remove_all(folder / k);
      }
    });
    CHECK(shipped().load_file("2/k.cpp").function()(1).value<int>() == 2);
    CHECK(shipped().load_file("3/k.cpp").function()(1).value<int>() == 3);
    CHECK(shipped(true).load_file("3/k.cpp").function()(0.5).value<double>() == 1.5);
    CHECK_FAILS(TargetError, shipped().jit(text), "several texts of its headers");
  }

  TEST_CASE_FIXTURE(Shop, "an array function serves other extents than its example's") {
    constexpr const char* source = R"~(
      [[guvectorize("(n)->()")]] void last(ndarray<const int> x, int& out) { out = x[x.size() - 1]; }
      [[reduce(identity=7)]] int total(int a, int b) { return a + b; })~";
    std::vector<int> a(300'000, 1);
    bundle([&](const Runtime& runtime) {
      runtime.load(source).function("last").compile({View(a.data(), {2, 3})});
      runtime.load(source).function("total").compile({View(a.data(), {2})});
    });
    const Module module = shipped().load(source);
    for (const Dims& shape : {Dims(100'000, 3), Dims(1, 3), Dims(3, 100'000), Dims(1, 1)})
      CHECK(to_vector<int>(module.function("last")(View(a.data(), shape)).array()) ==
            std::vector<int>(shape[0], 1));
    CHECK(module.function("total")(View(a.data(), {0})).value<int>() == 7);
  }

  TEST_CASE_FIXTURE(Shop, "version 1 of the record's format is read") {
    folder.write("calls.json", R"({"format": "jitrun calls", "version": 1, "sources": [{
      "working_folder": "/gone", "path": "<source>", "options": [["target", "parallel"]],
      "text": "#include \"k.h\"\nfloat f(ndarray<const float> a, int i) { return K * a[i]; }",
      "headers": [{"path": "k.h", "text": "#define K 3"}], "files": [],
      "calls": [{"step": "compile", "entry": "f", "arguments": [
        {"kind": "array", "dtype": "float32", "address": 4096, "shape": [4]},
        {"kind": "value", "dtype": "int32", "weak": true}]}]}]})");
    REQUIRE(command({"bundle", "calls.json", "--output", "app.jrb"}).status == 0);
    const Function f = shipped().jit(
        "#include \"k.h\"\nfloat f(ndarray<const float> a, int i) { return K * a[i]; }",
        {{"target", "parallel"}});
    CHECK(f(iota<float>(9), 5).value<float>() == 15);
  }

  TEST_CASE_FIXTURE(Shop, "a kernel that the command names also serves a whole module") {
    const std::string path = folder.write("two.cu", R"(
      __global__ void one(int* a) { *a = 1; }
      __global__ void two(int* a) { *a = 2; })");
    REQUIRE(command({"bundle", "two.cu", "--entry", "two", "--output", "app.jrb"}).status == 0);
    for (const Options& options : {Options(), Options{{"entry", "two"}}}) {
      std::vector<int> a(1);
      shipped().load_file(path, options).function("two").launch({.grid = 1, .block = 1}, a);
      CHECK(a[0] == 2);
    }
  }

  TEST_CASE_FIXTURE(Shop, "the command lists a bundle, and its files for a build system") {
    folder.write("a b/k.h", "using Real = float;");
    folder.write("a b/k.cpp", "#include \"k.h\"\nvoid f(ndarray<Real, 2> x) {}");
    const Finished made = command({"bundle", "a b/k.cpp", "--target", "cpu,parallel", "--cpu",
                                   "x86-64-v4", "--output", "app.jrb", "--depfile", "app.d"});
    CHECK_HAS(made.out, "app.jrb: 2 compiled entries");
    CHECK_HAS(read_file(folder / "app.d"), file.string() + ": ", "/a\\ b/k.cpp ", "/a\\ b/k.h\n");
    const auto list = nlohmann::json::parse(command({"bundle", "app.jrb", "--list", "--json"}).out);
    CHECK(list["usable"] == true);
    CHECK(list["entries"][1]["description"] == "f(float32[2d]) on parallel");
    CHECK(list["entries"][1]["platform"] == "x86-64-v4");
  }

  TEST_CASE_FIXTURE(Shop, "bad input is refused, and no file is lost") {
    folder.write("k.cpp", twice);
    folder.write("other.json", "{\"mine\": 1}");
    folder.write("later.json", R"({"format": "jitrun calls", "version": 2})");
    const auto refusal = [&](std::vector<std::string> words, const Environment& environment = {}) {
      const Finished finished = command(std::move(words), environment);
      CHECK(finished.status == 2);
      return finished.err;
    };
    CHECK_HAS(refusal({"bundle", "k.cpp", "x=1"}), "--output");
    CHECK_HAS(refusal({"bundle", "k.cpp", "--output", "app.jrb"}), "twice is a template");
    CHECK_HAS(refusal({"bundle", "k.cpp", "x=1", "--output", "k.cpp"}), "is no bundle");
    CHECK_HAS(refusal({"bundle", "k.cpp", "x=1", "--output", "no/app.jrb"}), "cannot write");
    CHECK_HAS(refusal({"bundle", "k.cpp", "--list"}), "k.cpp is not a bundle");
    CHECK_HAS(refusal({"bundle", "other.json", "--output", "app.jrb"}), "not a record of calls");
    CHECK_HAS(refusal({"bundle", "later.json", "--output", "app.jrb"}), "version 2");
    CHECK_HAS(refusal({"bundle", "later.json", "-D", "A", "--output", "app.jrb"}), "for a source");
    CHECK_HAS(refusal({"run", "k.cpp", "x=1"}, {{"JITRUN_RECORD", "other.json"}}), "JITRUN_RECORD");
    CHECK_HAS(refusal({"run", "k.cpp", "x=1"}, {{"JITRUN_COMPILE", "never"}}), "0 or 1");
    CHECK(read_file(folder / "k.cpp") == twice);
    CHECK(read_file(folder / "other.json") == "{\"mine\": 1}");
    CHECK(!fs::exists(file));
  }
}

}  // namespace
}  // namespace jitrun::test
