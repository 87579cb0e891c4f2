// Source that would crash or hang a compiler is an error, and the host lives on. Each case has a
// process of its own, so that a failure here takes no other test with it.
#include <sys/resource.h>
#include <sys/wait.h>
#include <chrono>
#include <limits>
#include <thread>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

std::string repeat(std::string_view text, int count) {
  std::string all;
  for (int k = 0; k < count; ++k) all += text;
  return all;
}

// `pattern` for each k from 1 to `count`, with k for {0} and k - 1 for {1}.
std::string series(std::string_view pattern, int count) {
  std::string all;
  for (int k = 1; k <= count; ++k) all += fmt::format(fmt::runtime(pattern), k, k - 1);
  return all;
}

std::string entry(std::string_view body) {
  return fmt::format("[[jit]] int f(int x) {{ {} }}\n", body);
}

// Ends the process if it grows past any need, so that a missing limit does not starve the machine.
void watch_memory(const std::stop_token& stop) {
  constexpr long most_kibibytes = (JITRUN_SANITIZER_OWNS_HEAP ? 6 : 2) << 20;
  for (rusage usage{}; !stop.stop_requested(); ::getrusage(RUSAGE_SELF, &usage)) {
    if (usage.ru_maxrss > most_kibibytes) {
      fmt::print(stderr, "the compile has taken {} MiB of memory\n", usage.ru_maxrss >> 10);
      std::_Exit(1);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void check_refused(const std::string& source, const std::string& reason) {
  CAPTURE(reason);
  in_fresh_process([&] {
    const std::jthread watcher(watch_memory);
    CHECK_FAILS(CompileError, jit(source)(1), reason);
    CHECK(run_number(default_runtime(), 7) == Cache::miss);
  });
}

Cache compile_kernel(const std::string& before, const std::string& body) {
  return Kernel(Target::cuda, before + "__global__ void k(int* x) { " + body + " }")
      .compile(iota<int>(1));
}

void check_gives(const std::string& source, int expected) {
  in_fresh_process([&] { CHECK(jit(source)(1).value<int>() == expected); });
}

}  // namespace

TEST_SUITE("bad_source") {
  TEST_CASE("an error is the same on every call, and is not cached") {
    const Scratch cache;
    const Runtime runtime({.cache_dir = cache.path()});
    const Function f = runtime.jit(entry("return x + missing;"));
    const std::string first = message_of<CompileError>([&] { f(1); });
    CHECK_HAS(first, "undeclared identifier 'missing'");
    for (int k = 0; k < 2; ++k) CHECK(message_of<CompileError>([&] { f(1); }) == first);
    CHECK(runtime.cache_info().entries == 0);
  }

  TEST_CASE("errors that only LLVM's back end finds") {
    check_refused(entry(R"(asm volatile("no_such_instruction"); return x;)"),
                  "no_such_instruction");
    check_refused(R"(asm(".no_such_directive");)" + entry("return x;"), "unknown directive");
    check_refused(entry(R"(asm volatile("" : : "i"(x)); return x;)"), "constraint 'i'");
  }

  TEST_CASE("LLVM's fatal errors") {
    check_refused(R"(extern "C" int intrinsic() asm("llvm.nvvm.read.ptx.sreg.tid.x");)" +
                      entry("return intrinsic();"),
                  "Cannot select");
    check_refused(R"(register long frame asm("rbp");)" + entry("return frame;"), "gave up");
  }

  TEST_CASE("errors that only the linker finds") {
    check_refused("int nowhere(int);" + entry("return nowhere(x);"), "nowhere");
  }

  TEST_CASE("Clang's crash pragmas do nothing") {
    std::string pragmas;
    for (const char* name : {"crash", "parser_crash", "assert", "llvm_fatal_error",
                             "llvm_unreachable", "overflow_stack"}) {
      pragmas += fmt::format("#pragma clang __debug {}\n", name);
    }
    check_gives(pragmas + entry(R"(_Pragma("clang __debug crash") return x + 1;)"), 2);
  }

  TEST_CASE("deep nesting") {
    constexpr int depth = 30'000;
    check_refused(entry("return " + repeat("(", depth) + "x" + repeat(")", depth) + ";"), "nest");
    check_refused(entry(repeat("{", depth) + "return x;" + repeat("}", depth)), "nest");
    check_refused(entry(repeat("if (x) ; else ", depth) + "; return x;"), "nests too deeply");
    check_refused(entry("return " + repeat("!", 90'000) + "x;"), "nests too deeply");
    check_refused(repeat("namespace a {", depth) + repeat("}", depth) + entry("return x;"), "nest");
    check_refused("template <class> struct A;\nusing B = " + repeat("A<", depth) + "int" +
                      repeat(">", depth) + ";" + entry("return x;"),
                  "nests too deeply");
  }

  TEST_CASE("deep nesting in the preprocessor") {
    constexpr int depth = 200'000;
    check_refused(
        "#if " + repeat("(", depth) + "1" + repeat(")", depth) + "\n#endif\n" + entry("return x;"),
        "nest");
    check_refused("#include __FILE__\n" + entry("return x;"), "nest");
  }

  TEST_CASE("a long expression compiles, and a very long one is refused") {
    check_gives(entry("return x" + repeat(" + x", 4'999) + ";"), 5'000);
    check_refused(entry("return x" + repeat(" + x", 200'000) + ";"), "over 100000 tokens");
  }

  TEST_CASE("exploding macros") {
    const std::string doubling = series("#define M{0} M{1} M{1}\n", 40);
    check_refused("#define M0 + 1\n" + doubling + entry("return x M40;"), "over 100000 tokens");
    check_refused("#define M0 ;\n" + doubling + entry("M40 return x;"), "over 8000000 tokens");
    check_refused("#define TWICE(a) a a\n" +
                      entry("return x " + repeat("TWICE(", 40) + "+ 1" + repeat(")", 40) + ";"),
                  "over 100000 tokens");
    check_refused("#define M0 + 1\n" + doubling + "#if 0 M40\n#endif\n" + entry("return x;"),
                  "over 100000 tokens");
  }

  TEST_CASE("the same in a __global__ kernel, which NVRTC compiles") {
    on_cuda([&] {
      const std::string twice = "#define TWICE(unused, a) a a\n";
      const auto doubled = [](int times) {
        return repeat("TWICE(0, ", times) + "++*x;" + repeat(")", times);
      };
      CHECK_FAILS(CompileError,
                  compile_kernel("#define M0 ;\n" + series("#define M{0} M{1} M{1}\n", 40), "M40"),
                  "over 8000000 tokens");
      CHECK_FAILS(CompileError, compile_kernel(twice, doubled(40)), "over 8000000 tokens");
      CHECK_FAILS(CompileError, compile_kernel("", "*x = 0" + repeat(" + x[1]", 50'000) + ";"),
                  "over 100000 tokens");
      CHECK_FAILS(CompileError, compile_kernel("template <int N> int r = r<N + 1>;", "*x = r<0>;"),
                  "excessive recursion");
      CHECK_NOTHROW(compile_kernel(twice, doubled(8)));
      CHECK_NOTHROW(
          compile_kernel("", "*x = " + repeat("(", 20'000) + "1" + repeat(")", 20'000) + ";"));
    });
  }

  TEST_CASE("runaway templates and constants") {
    check_refused("template <int N> int g() { return g<N + 1>(); }" + entry("return g<0>();"),
                  "exceeded maximum depth");
    check_refused("template <class T> struct A : A<T*> {};" + entry("return sizeof(A<int>);"),
                  "exceeded maximum depth");
    check_refused(
        "constexpr int g(int n) { return g(n + 1); }" + entry("constexpr int y = g(0); return y;"),
        "exceeded maximum depth");
    check_refused("constexpr int g() { while (true) {} return 0; }" +
                      entry("constexpr int y = g(); return y;"),
                  "maximum step limit");
  }

  TEST_CASE("templates that explode in breadth, not depth") {
    check_refused(R"(
      template <int N, class... Path> constexpr long leaves =
          leaves<N - 1, Path..., int> + leaves<N - 1, Path..., char>;
      template <class... Path> constexpr long leaves<0, Path...> = 1;
      )" + entry("return leaves<60>;"),
                  "template instantiations");
  }

  TEST_CASE("a compile that would never end" * doctest::skip(!long_tests())) {
    check_refused(slow_to_compile(), "took over 120 seconds");
  }

  TEST_CASE("templates that explode in NVRTC are stopped, and the host keeps nothing of them") {
    in_fresh_process_with_nvrtc([] {
      const std::jthread watcher(watch_memory);
      CHECK_FAILS(CompileError,
                  compile_kernel(R"(
        #if !__has_builtin(__builtin_assume_separate_storage)  // Clang would stop it sooner.
        template <int N, class... Path> constexpr long leaves =
            leaves<N - 1, Path..., Path..., int> + leaves<N - 1, Path..., Path..., char>;
        template <class... Path> constexpr long leaves<0, Path...> = 1;
        #endif
        )",
                                 "*x = leaves<60>;"),
                  "over 1024 MiB to parse", "templates");
      CHECK(compile_kernel("", "*x = 1;") == Cache::miss);
    });
  }

  TEST_CASE("an NVRTC compile that would never end" * doctest::skip(!long_tests())) {
    in_fresh_process_with_nvrtc([] {
      const std::string spin = "constexpr bool spin(int n) { while (n > 0) --n; return true; }\n";
      CHECK_FAILS(CompileError,
                  compile_kernel(spin, repeat("static_assert(spin(400000));\n", 20'000)),
                  "took over 120 seconds");
      CHECK(compile_kernel("", "*x = 1;") == Cache::miss);
    });
  }

  TEST_CASE("NVRTC's process is no child of the host's, and a forked host gets its own") {
    in_fresh_process_with_nvrtc([] {
      const auto compiles = [](int from) {
        bool right = true;
        for (int k = from; k < from + 3; ++k) {
          const Kernel kernel(Target::cuda, fmt::format("__global__ void k{}() {{}}", k));
          right = right && has(kernel.inspect(Listing::ptx), fmt::format("k{}", k));
        }
        return right;
      };
      CHECK(compiles(100));
      CHECK(::waitpid(-1, nullptr, WNOHANG) == -1);
      const Fork child([&] { return compiles(200); });
      CHECK(compiles(300));
      CHECK(child.outcome() == "succeeded");
    });
  }

  TEST_CASE("huge source") {
    CHECK_FAILS(CompileError, jit(entry("return x;") + std::string(16 << 20, ' ')),
                "the limit is 16777216");
  }

  TEST_CASE("128 parameters work, and more are refused") {
    const auto last_of = [](int count) {
      return jit(fmt::format("int f(int p0{}) {{ return p{}; }}", series(", int p{0}", count - 1),
                             count - 1));
    };
    const std::vector<int> numbers = iota<int>(129);
    const std::vector<Arg> too_many(numbers.begin(), numbers.end());
    const std::span<const Arg> enough = std::span(too_many).first(128);
    CHECK(last_of(128).call(enough).value<int>() == 127);
    CHECK_FAILS(CompileError, last_of(129).call(enough), "at most 128 parameters");
    CHECK_FAILS(ArgumentError, last_of(128).call(too_many), "129 arguments", "the limit is 128");
  }

  TEST_CASE("rank 16 works, and more is refused") {
    int element = 5;
    const auto first_of = [](int rank) {
      return jit(fmt::format("int f(ndarray<int, {}> a) {{ return *a.data(); }}", rank));
    };
    const View deepest(&element, std::vector(16, 1));
    CHECK(first_of(16)(deepest).value<int>() == 5);
    CHECK_FAILS(CompileError, first_of(17)(deepest), "at most 16 dimensions");
    CHECK_FAILS(ArgumentError, View(&element, std::vector(17, 1)), "at most 16 dimensions");
  }

  TEST_CASE("huge globals") {
    check_refused(
        "char table[1 << 30] = {1};" + entry("return table[x];"),
        "with 'table', initialised global variables take 1073741824 bytes, but the limit is");
    check_refused("double grid[1L << 34];" + entry("return grid[x]++;"),
                  "with 'grid', global variables take");
    check_gives("char zeros[1 << 30];" + entry("return ++zeros[x];"), 1);
  }

  TEST_CASE("refused compiles leave room for valid ones" *
            doctest::skip(JITRUN_SANITIZER_OWNS_HEAP)) {
    in_fresh_process([] {
      constexpr rlim_t address_space = 3'000'000'000;
      const rlimit limit{address_space, address_space};
      REQUIRE(::setrlimit(RLIMIT_AS, &limit) == 0);
      const std::string numbers = "#define M0 1,\n" + series("#define M{0} M{1} M{1}\n", 30);
      for (int k = 0; k < 10; ++k) {
        CHECK_FAILS(CompileError, jit(entry("return " + repeat("!", 90'000) + "x;"))(1),
                    "nests too deeply");
        if (k < 4)
          CHECK_FAILS(CompileError, jit(numbers + entry("int t[] = {M30}; return t[x];"))(1),
                      "tokens");
      }
      CHECK(run_number(default_runtime(), 7) == Cache::miss);
    });
  }

  TEST_CASE("a huge stack frame") {
    const auto with_local = [](std::string_view size) {
      return entry(fmt::format("volatile char local[{}]; local[x] = 3; return local[x];", size));
    };
    check_gives(with_local("1 << 19"), 3);
    check_refused(with_local("1 << 30"), "the limit is 1048576");
    check_refused(with_local("1UL << 63"), "too large");
    on_cuda([] {
      CHECK_FAILS(CompileError,
                  compile_kernel("", "volatile char local[600000]; local[*x] = 3; *x = local[1];"),
                  "600000 bytes", "the limit is 524288");
    });
  }

  TEST_CASE("errors that only NVRTC's later stages find") {
    on_cuda([] {
      const std::string bad_ptx =
          message_of<CompileError>([] { compile_kernel("", R"(asm("nonsense;");)"); });
      CHECK_HAS(bad_ptx, "error: Not a name of any known instruction: 'nonsense'");
      CHECK_FALSE(has(bad_ptx, "aborted"));
      CHECK_FAILS(CompileError, compile_kernel("int nowhere(int);", "*x = nowhere(1);"),
                  "'nowhere(int)'");
    });
  }

  TEST_CASE("sizes that overflow") {
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
    double element = 0;
    CHECK_FAILS(ArgumentError, View(&element, {1L << 32, 1L << 32}), "too large");
    CHECK_FAILS(ArgumentError, View(&element, {1L << 61}), "too large");
    CHECK_FAILS(ArgumentError, View(&element, {3}, {most}), "too large");
    CHECK_FAILS(ArgumentError, View(&element, {2}, {least}), "too large");
    CHECK_FAILS(ArgumentError, View(&element, {-1}), "negative");
    CHECK_FAILS(ArgumentError, Array::zeros(DType::float64, {most, most}), "too large");
  }

  TEST_CASE("bad source on one thread does not disturb a compile on another") {
    in_fresh_process([] {
      const std::string bad = entry("return " + repeat("!", 90'000) + "x;");
      together(4, [&](int thread) {
        if (thread % 2 == 0) CHECK_FAILS(CompileError, jit(bad)(1), "nests too deeply");
        CHECK(run_number(default_runtime(), thread) == Cache::miss);
      });
    });
  }
}

}  // namespace jitrun::test
