// Source as it lies in a project: its macros, its headers, and the host program around its kernels.

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("host_code");

// The one kernel of each source leaves 7 in its argument.
void check_sevens(std::initializer_list<const char*> sources) {
  for (const char* source : sources) {
    CAPTURE(source);
    on_targets({Target::cpu, Target::cuda}, [&](Target target) {
      std::vector<int> out(1);
      Kernel(target, source).launch({.n = 1}, out);
      CHECK(out[0] == 7);
    });
  }
}

TEST_CASE("any header that is missing is the host's") {
  check_sevens({
      R"(#include <sys/epoll.h>
         #include <boost/asio.hpp>
         using namespace boost::asio;
         static io_context context;
         __global__ void k(int* x) { *x = 7; })",
      R"(#include <thrust/device_vector.h>
         #include <cusparse.h>
         #include <cuda_fp8.h>
         __global__ void k(int* x) { *x = 7; }
         int main() { thrust::device_vector<int> v(1); })",
      R"(#if !defined(__linux__)
         #error Only Linux
         #endif
         __global__ void k(int* x) { *x = 7; })",
  });
}

TEST_CASE("the host program may use more of a standard header than kernels have") {
  check_sevens({
      R"(#include <optional>
         #include <span>
         #include <string>
         #include <string_view>
         static std::optional<std::string> path;
         size_t key(std::string_view s) { return std::hash<std::string_view>{}(s); }
         __global__ void k(int* x) { std::span(x, 1)[0] = std::optional(7).value(); })",
      R"(#include <ctype.h>
         #include <string.h>
         using namespace std;
         __device__ int tolower(int) { return 3; }
         __device__ int strncmp(const char*, const char*, size_t) { return 4; }
         __global__ void k(int* x) { *x = tolower('A') + strncmp("a", "a", 1); }
         int main(int, char** words) { return isalpha(*strtok(words[0], "/")); })",
  });
}

TEST_CASE("a name that the host program shares keeps none of it") {
  check_sevens({
      R"(__global__ void k(int* x) { *x = 7; }
         void k(int* x, cudaStream_t s) { k<<<1, 1, 0, s>>>(x); })",
      R"(template <int A, int B> struct Pair { int v = A + B; };
         __global__ void k(int* x) { Pair<3, 4> start; *x = start.v; }
         void start() { k<<<1, 1>>>(nullptr); })",
      R"(#include <vector>
         int total(const std::vector<int>& v) { return v[0]; }
         __device__ int total(int n) { return n + 1; }
         template <class T> __device__ T call(T n) { return total(n); }
         __global__ void k(int* x) { *x = call(6); })",
      R"(__host__ int pick(float) { return 1; }
         __device__ int pick(int) { return 7; }
         __global__ void k(int* x) { *x = pick(0); })",
      R"(#include <iostream>
         struct V { int n; __device__ int size() const { return n; }
                    void show() const { std::cout << n; }
                    friend std::ostream& operator<<(std::ostream& o, V v) { return o << v.n; } };
         __global__ void k(int* x) { *x = V{7}.size(); })",
      R"(__global__ void max(int* x) { *x = max(7, 2); })",
  });
}

TEST_CASE("what a kernel uses without naming it stays") {
  check_sevens({
      R"(template <class T> struct Width { static constexpr int value = 1; };
         template <> struct Width<char> { static constexpr int value = 7; };
         __global__ void k(int* x) { *x = Width<char>::value; }
         int main() {})",
      R"(template <class T> __device__ int code() { return 1; }
         template <class T> __device__ int through() { return code<T>(); }
         template <> __device__ int code<char>() { return 7; }
         __global__ void k(int* x) { *x = through<char>(); }
         int main() {})",
      R"(struct Out { int* p; __device__ Out(int* p); __device__ ~Out(); };
         __device__ Out::Out(int* p) : p{p} { *p = 3; }
         __device__ Out::~Out() { *p += 4; }
         __global__ void k(int* x) { Out out(x); }
         int main() {})",
      R"(const int most = 64, blocks = 2;
         constexpr int fewest = 1;
         __global__ void __launch_bounds__(most, fewest) k(int* x) { *x = 7; }
         int main() {})",
      R"(template <class T> struct S { static const int v; __device__ static int g() { return 1; } };
         template <class T> const int S<T>::v = 1;
         template <> const int S<char>::v = 3;
         template <> __device__ int S<char>::g() { return 4; }
         template <class T> __device__ int both() { return S<T>::v + S<T>().g(); }
         __global__ void k(int* x) { *x = both<char>(); }
         int main() {})",
      R"src(#define TIGHT _Pragma("pack(push, 1)")
         #define LOOSE _Pragma("pack(pop)")
         TIGHT struct A { char c; short n; };
         LOOSE void report() {}
         struct B { char c; short n; };
         __global__ void k(int* x) { *x = sizeof(A) + sizeof(B); }
         int main() { report(); })src",
      R"(namespace a { enum { three = 3 }; struct N { int v; }; int operator+(N l, N r) { return l.v + r.v; } }
         using namespace a;
         template <class T> __device__ int add(T l, T r) { return l + r; }
         __global__ void k(int* x) { *x = add(N{three}, N{4}); }
         int main() {})",
  });
}

TEST_CASE("braces in a template's head are not its body") {
  CHECK(jit(R"(template <class T> requires requires(T a) { a % a; } T unused(T x) { return x; }
    [[jit]] template <class T, int N = int{4}> requires requires(T a) { a + a; }
    T f(T x) { return x + N; }
    int main() {})",
            {{"specialize", {"x"}}})(3)
            .value<int>() == 7);
}

TEST_CASE("what a kernel shares with a library of the toolkit stays") {
  const char* const rows[] = {
      R"(#include <cuda/std/limits>
         struct P { int n; };
         namespace cuda::std { template <> struct numeric_limits<P> { static constexpr P max() { return {4242}; } }; }
         __global__ void k(int* x) { *x = cuda::std::numeric_limits<P>::max().n; })",
      R"(#include <cub/version.cuh>
         constexpr int pick(double) { return 1; }
         constexpr int pick(int) { return 4241; }
         __global__ void k(int* x) {
         #ifdef CUB_VERSION
           *x = pick(0) + pick(0.5);
         #else
           *x = pick(0.5);
         #endif
         })",
      R"(#include <cuda/std/type_traits>
         _CCCL_HOST_DEVICE inline int g(int) { return 4242; }
         __device__ int g(double) { return 1; }
         __global__ void k(int* x) { *x = g(0); })",
  };
  on_cuda([&] {
    for (const std::string source : rows) {
      const Kernel kernel(Target::cuda, source + "int main() {}");
      CHECK_HAS(kernel.inspect(Listing::ptx, iota<int>(1)), "4242");
    }
  });
}

TEST_CASE("a used overload with an error is reported, and no other takes its place") {
  for (const char* mistake :
       {"__device__ int g(flaot) { return 1; }", "__device__ int g(float) { return missing; }"}) {
    on_targets({Target::cpu, Target::cuda}, [&](Target target) {
      const Kernel kernel(target, fmt::format(R"(#include <iostream>
        {}
        __device__ int g(double) {{ return 2; }}
        __global__ void k(int* x) {{ *x = g(1.f); }})",
                                              mistake));
      CHECK_FAILS(CompileError, kernel.compile(iota<int>(1)), "<source>:2:", "left out",
                  "iostream");
    });
  }
}

TEST_CASE("the preprocessor is C++'s") {
  check_sevens({
      R"(#define AT_LEAST(a, b) ((a) >= (b))
         #if AT_LEAST(2'048, 0x10) && 'a' == 97
         __global__ void big(int* x) { *x = 7; }
         #else
         __global__ void small(int* x) { *x = 1; }
         #endif)",
      R"(#define KERNEL(name, v) __global__ void fill_##name(int* x) { *x = v; }
         KERNEL(seven, 7))",
      R"(#define NAME fill
         __global__ void NAME(int* x) { *x = 7; })",
      R"([[__nodiscard__, maybe_unused]] __device__ int g() { return 7; }
         __global__ void k(int* x) { *x = g(); })",
  });
  CHECK(jit("struct B { int size; }; int size(ndarray<B> b) { return b[0].size; }").entry() ==
        "size");
}

TEST_CASE("kernels follow the architecture that is compiled for") {
  constexpr const char* source = R"(
    #if __CUDA_ARCH__ >= 900
    __device__ int width() { return 9090; }
    __global__ void recent(int* x) { *x = width(); }
    #else
    __device__ int width() { return 8080; }
    __global__ void early(int* x) { *x = width(); }
    #endif
    int main() {})";
  on_cuda([&] {
    for (const auto& [arch, entry, number] :
         {std::tuple("sm_90", "recent", "9090"), std::tuple("sm_80", "early", "8080")}) {
      const Kernel kernel(Target::cuda, source, {{"arch", arch}});
      CHECK(kernel.function.entry() == entry);
      CHECK_HAS(kernel.inspect(Listing::ptx, iota<int>(1)), number);
    }
  });
}

TEST_CASE("what nvcc has and NVRTC lacks") {
  check_sevens({
      R"(#define LARGER(a, b) ({ __typeof__(a) l = (a); __typeof__(int) r = (b); l > r ? l : r; })
         __global__ void k(int* x) { *x = LARGER(*x + 3, 2) + LARGER(1, 4); })",
      R"(template <class T> __device__ T pair() { return (T){3, 4}; }
         __global__ void k(int* x) { int2 p = (int2){pair<int2>().x, 4}; *x = p.x + p.y; })",
      R"(#include <cuda.h>
         #include <cufftXt.h>
         __global__ void k(int* x) { register CUtexObject n = 3; *x = n + cufftComplex{4, 0}.x; })",
      R"(#include <cmath>
         __global__ void k(int* x) { *x = std::common_type<int, float>::type(3.5f) * 2; })",
  });
}

TEST_CASE("headers are found from relative folders, and from one another") {
  const Scratch scratch;
  scratch.write("include/api.h", "#include \"detail/three.h\"\n");
  scratch.write("include/detail/three.h", "constexpr int three = 3;");
  scratch.write("util/first.h", "#include \"second.h\"\n");
  scratch.write("util/second.h", "constexpr int four = 4;");
  const std::string file = scratch.write("k.cu", R"(#include <api.h>
    #if __has_include("api.h") && !__has_include(<absent.h>)
    #include "util/first.h"
    #endif
    __global__ void k(int* x) { *x = three + four; }
    int main() {})");
  const std::filesystem::path folder = std::filesystem::relative(scratch / "include");
  on_targets({Target::cpu, Target::cuda}, [&](Target target) {
    std::vector<int> out(1);
    Kernel(load_file(file, with_target(target, {{"include_dirs", {folder}}})).function())
        .launch({.n = 1}, out);
    CHECK(out[0] == 7);
  });
}

TEST_CASE("a missing header in quotes is a warning beside a host program, and else an error") {
  const std::string source = "#include \"config.h\"\n__global__ void k(int* x) {}\n";
  on_targets({Target::cpu, Target::cuda}, [&](Target target) {
    CHECK_FAILS(CompileError, Kernel(target, source).compile(iota<int>(1)), "config.h");
    const Kernel kernel(target, source + "int main() {}");
    kernel.compile(iota<int>(1));
    REQUIRE(kernel.function.warnings().size() == 1);
    CHECK_HAS(kernel.function.warnings()[0], "<source>:1:", "'config.h' is not found");
  });
}

TEST_CASE("a file of templates alone is checked") {
  const std::string kernel = "\ntemplate <class T> __global__ void k(T* x) {}";
  on_targets({Target::cpu, Target::cuda}, [&](Target target) {
    CHECK(Kernel(target, kernel).function.signatures().size() == 1);
    for (const std::string mistake : {"int 3x;", "#include \"absent.h\""})
      CHECK_FAILS(CompileError, Kernel(target, mistake + kernel).function.signatures(), ":1:");
  });
}

TEST_CASE("a kernel's struct has the same fields on every target") {
  on_targets({Target::cpu, Target::cuda}, [](Target target) {
    const Kernel kernel(target, "struct P { float x; int id; }; __global__ void k(P* p) {}");
    const std::vector<Field> fields = kernel.function.parameter_fields(0, 0);
    REQUIRE(fields.size() == 2);
    CHECK(std::tuple(fields[1].name, fields[1].dtype, fields[1].offset) ==
          std::tuple("id", DType::int32, 4));
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
