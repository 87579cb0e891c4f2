// Finding the entry, reading headers, and reporting errors at the user's own lines.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("source");

CompileError compile_error(const Kernel& kernel, const std::vector<Arg>& args = {}) {
  try {
    kernel.function.compile(args);
  } catch (const CompileError& error) {
    return error;
  }
  return {"(no error)", "", 0, 0};
}

TEST_CASE("the entry is the one decorated function, or else the one that no other uses") {
  const std::pair<const char*, const char*> rows[] = {
      {"int a() { return 1; } [[jit]] int b() { return 2; } int c() { return 3; }", "b"},
      {"int a() { return 1; } int b() { return a(); }", "b"},
      {"int b(); int a() { return b(); } int b() { return 1; }", "a"},
      {"int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }", "fib"},
      {"int sq(int x) { return x * x; }\n#define SQ(x) sq(x)\nint f() { return SQ(2); }", "f"},
      {"int g() { return 1; } int f() { auto p = &g; return p(); }", "f"},
      {"int g() { return 1; } struct S { int m() { return g(); } S() : v{1} {} int v; }; int f() { "
       "return S().m(); }",
       "f"},
      {"int h(int x) { int total = x; return total; } int total(int n) { return h(n); }", "total"},
      {"namespace a::b { int f() { return 1; } }", "a::b::f"},
      {"namespace { static inline auto f() noexcept -> int { return 1; } }", "f"},
      {"struct V { int x; }; V operator+(V a, V b) { return {a.x + b.x}; } int f() { return 1; }",
       "f"},
      {"#if 0\nint a() {}\n#else\nint b() { return 1; }\n#endif", "b"},
      {"#ifdef A\n[[jit]] int a() {}\n#endif\n#ifndef A\n[[jit]] int b() { return 1; }\n#endif",
       "b"},
      {"int f() { return 1; } int main() { return f(); }", "f"},
      {"template <class T> requires (sizeof(T) > 1) T f(T x) { return x; }", "f"},
  };
  for (const auto& [source, entry] : rows)
    CHECK_MESSAGE(jit(source).entry() == entry, std::string(source));
}

TEST_CASE("the entry option names a function, a namespace's, or an instantiation") {
  constexpr const char* source = R"(
    int f() { return 1; }
    namespace ns { int f() { return 2; } int g() { return 3; } }
    template <class T, int N> T scaled(T x) { return x * N; }
    #define MAKE(name) int name() { return 4; }
    MAKE(made))";
  CHECK(jit(source, {{"entry", "f"}})().value<int>() == 1);
  CHECK(jit(source, {{"entry", "ns::f"}})().value<int>() == 2);
  CHECK(jit(source, {{"entry", "g"}})().value<int>() == 3);
  CHECK(jit(source, {{"entry", "made"}})().value<int>() == 4);
  CHECK(jit(source, {{"entry", "scaled<float, 16>"}})(0.5).value<float>() == 8);
  CHECK(load(source).function("ns::g")().value<int>() == 3);
  CHECK_FAILS(OptionError, jit(source), "several functions", "f, ns::f, ns::g, scaled");
  CHECK_FAILS(OptionError, jit("void saxpy() {}", {{"entry", "saxyp"}}), "no function 'saxyp'",
              "Did you mean 'saxpy'?");
  CHECK_FAILS(OptionError, jit("int main() {}", {{"entry", "main"}}), "main is host code");
  CHECK_FAILS(CompileError, jit(" // nothing"), "no function to run");
}

TEST_CASE("an entry may share its name with a function of the prelude") {
  CHECK(jit("double exp(ndarray<const double> x) { return exp(x[0]); }")(std::vector{0.0})
            .value<double>() == 1);
}

TEST_CASE("host code beside a jit function is left out") {
  constexpr const char* source = R"(
    #include <iostream>
    #include <vector>
    __global__ void other(float* x) { x[threadIdx.x] = 0; }
    [[jit]] int f(int n) { int s = 0; for (auto i : prange(n)) s += i; return s; }
    void show(const std::vector<int>& v) { std::cout << v[0]; }
    int main() { show({f(3)}); other<<<1, 1>>>(nullptr); })";
  on_every_target(
      [&](Target target) { CHECK(Kernel(target, source, {{"entry", "f"}})(4).value<int>() == 6); });
}

TEST_CASE("a compile error has the user's file, line, column and caret, every time") {
  on_every_target([](Target target) {
    const Kernel kernel(target, "// one\n[[jit]] int f() { return nope; }");
    for (int attempt = 0; attempt < 3; ++attempt) {
      const CompileError error = compile_error(kernel);
      CHECK(std::string(error.what()) ==
            "<source>:2:26: error: use of undeclared identifier 'nope'\n"
            "    2 | [[jit]] int f() { return nope; }\n"
            "      |                          ^");
      CHECK(std::tuple(error.file(), error.line(), error.column()) ==
            std::tuple("<source>", 2, 26));
    }
  });
}

TEST_CASE("an error never shows the prelude or generated code") {
  const std::pair<const char*, const char*> rows[] = {
      {"void f(ndarray<double> a) {\n a(1, 2) = 0; }", "one index for each dimension"},
      {"void f(ndarray<const double> a) {\n for (auto i : prange(2)) a[i] = 0; }", "const"},
      {"void f(auto a) {\n a.missing(); }", "no member named 'missing'"},
      {"\ntemplate <class T, int N> void f(ndarray<T> a) {}", "no matching function"},
      {"struct S { void g(); }; void f(ndarray<double> a) {\n S().g(); }",
       "'g' is called but never defined"},
      {"\n#include <vector>\nvoid f(ndarray<double> a) {}", "'vector' file not found"},
      {"\nvoid f(ndarray<double> a) {", "expected '}'"},
      {"int f(ndarray<double> a) {\n }", "does not return a value"},
      {"\nndarray<double> f(ndarray<double> a) { return a; }", "the result of 'f' cannot be"},
      {"void f(\ndouble& a) {}", "the caller would never see"},
  };
  on_every_target([&](Target target) {
    for (const auto& [source, problem] : rows) {
      CAPTURE(source);
      const CompileError error = compile_error(Kernel(target, source), {std::vector<double>(2)});
      CHECK_HAS(error.what(), "<source>:2:", problem);
      CHECK(error.line() == 2);
      CHECK_MESSAGE(!(has(error.what(), "jitrun/") || has(error.what(), "jitrun::detail")),
                    std::string(error.what()));
    }
  });
}

TEST_CASE("Python's habits that would compile and do something else are refused") {
  const std::pair<const char*, const char*> rows[] = {
      {"a[i] = b[i];", "a row is a view"},     {"a[i] = a[0];", "a row is a view"},
      {"a[i] = 0;", "a row is a view"},        {"a[i, 1] = b[i, 1];", "write a(i, j)"},
      {"a(i, 0) = b[i, 1];", "write a(i, j)"},
  };
  const auto source = [](const char* statement) {
    return fmt::format(
        "void f(ndarray<double, 2> a, ndarray<const double, 2> b) {{\n"
        "  for (auto i : prange(2)) {{ {} }} }}",
        statement);
  };
  std::vector<double> a(4), b = iota(4);
  const View to(a.data(), {2, 2}), from(b.data(), {2, 2});
  on_every_target([&](Target target) {
    for (const auto& [statement, problem] : rows) {
      CAPTURE(statement);
      CHECK_FAILS(CompileError, Kernel(target, source(statement)).compile(to, from),
                  "<source>:2:", problem);
    }
    Kernel(target, source("auto row = b[0]; row = b[i]; a(i, 0) = row[b.shape(-1) - 1];"))(to,
                                                                                           from);
    CHECK(a == std::vector<double>{1, 0, 3, 0});
  });
}

TEST_CASE("an OpenMP pragma is a warning") {
  const Function f = jit("void f() {\n#pragma omp parallel for\n for (int i = 0; i < 2; ++i) {} }");
  f();
  REQUIRE(f.warnings().size() == 1);
  CHECK_HAS(f.warnings()[0], "<source>:2:", "write a prange loop");
}

TEST_CASE("a path is not source") { CHECK_FAILS(CompileError, jit("saxpy.cu"), "use load_file"); }

TEST_CASE("files as editors save them, in folders as people name them") {
  const Scratch scratch;
  scratch.write("my répertoire/inc/k.h", "\xEF\xBB\xBF#pragma once\r\n#include \"../more.h\"\r\n");
  scratch.write(
      "my répertoire/more.h",
      "inline int twice(int n) { int s = 0; for (auto i : prange(n)) s += 2; return s; }");
  const std::string good =
      scratch.write("my répertoire/à b.cpp",
                    "\xEF\xBB\xBF#include \"inc/k.h\"\r\n#include \"./inc/k.h\"\r\n[[jit]]\r\nint "
                    "f(int n) { return twice(n) + \\\r\n __LINE__; }");
  const std::string bad =
      scratch.write("my répertoire/bad.cpp", "\xEF\xBB\xBF\r\n\r\nint f() { return é; }");
  on_every_target([&](Target target) {
    const CompileError error = compile_error(load_file(bad, with_target(target)).function());
    CHECK(std::tuple(error.file(), error.line(), error.column()) == std::tuple(bad, 3, 18));
    CHECK(Kernel(load_file(good, with_target(target)).function())(10).value<int>() == 25);
  });
  CHECK_FAILS(CompileError, load_file(scratch.write("wide.cpp", std::string("\xFF\xFEi\0", 4))),
              "UTF-16");
  CHECK_FAILS(ArgumentError, load_file(scratch / "absent.cpp"), "absent.cpp", "No such file");
}

TEST_CASE("defines, include_dirs and in-memory headers") {
  const Scratch scratch;
  scratch.write("lib/disk.h", "constexpr int from_disk = 100;");
  const Runtime runtime;
  runtime.add_header("my/memory.h", "constexpr int from_memory = 20;");
  constexpr const char* source = R"(
    #include <array>
    #include <disk.h>
    #include "my/memory.h"
    int f() { int s = 0; for (auto i : prange(1)) s += from_disk + from_memory + ADD(N, FLAG) + std::array<T, N>{}.size(); return s; })";
  on_every_target([&](Target target) {
    const Options options{{"defines", "N=2,T=char,FLAG,ADD(a,b)=(a+b)"},
                          {"include_dirs", {(scratch / "lib").string()}}};
    CHECK(Kernel(runtime.jit(source, with_target(target, options)))().value<int>() == 125);
  });
}

TEST_CASE("__JITRUN_CPU__ tells the targets apart") {
  constexpr const char* source = R"(int f() { int s = 0; for (auto i : prange(1)) {
    #ifdef __JITRUN_CPU__
      s += 1;
    #endif
    } return s; })";
  on_every_target([&](Target target) {
    CHECK(Kernel(target, source)().value<int>() == (target != Target::cuda));
  });
}

TEST_CASE("the standard headers work on every target") {
  for (const char* name :
       {"algorithm", "builtins", "complex", "half", "math", "numeric", "optional", "ordering",
        "sequences", "span", "text", "traits", "tuple"}) {
    CAPTURE(name);
    const std::string checks = read_file(test_data(fmt::format("std_{}.cpp", name)));
    on_every_target([&](Target target) {
      const Kernel run(target, checks +
                                   "\n[[jit]] void run(ndarray<int> failed_line) { for (auto i : "
                                   "prange(1)) failed_line[i] = check(); }");
      std::vector<int> failed_line{-1};
      run(failed_line);
      CHECK(failed_line[0] == 0);
    });
  }
}

TEST_CASE("where the standard library would throw, the kernel fails") {
  constexpr std::pair<const char*, const char*> cases[] = {
      {"std::optional<int>().value()", "empty optional"},
      {"std::array{1, 2}.at(i + 2)", "array::at"},
      {"std::span(a.data(), 1).at(i + 1)", "span::at"},
      {"std::string_view(\"ab\").at(i + 2)", "string_view::at"},
      {"std::string_view(\"ab\").substr(i + 3).size()", "past its end"}};
  for (const auto& mistake : cases) {
    CAPTURE(mistake.first);
    on_every_target([&](Target target) {
      const Kernel run(target, fmt::format(R"(
        #include <array>
        #include <optional>
        #include <span>
        #include <string_view>
        void run(ndarray<int> a) {{ for (auto i : prange(1)) a[i] = {}; }})",
                                           mistake.first));
      std::vector<int> a{0};
      CHECK_FAILS(KernelError, run(a), mistake.second);
    });
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
