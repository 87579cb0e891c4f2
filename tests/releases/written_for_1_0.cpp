// A program that uses only what 1.0 had, and prints what it then printed. Never edit it to suit a
// later release: if it breaks, so does someone else's.
#include <jitrun/jitrun.hpp>

#include <iostream>
#include <numeric>

using namespace jitrun;

namespace {

struct Extremes {
  float low, high;
};

void show(const char* label, const Array& array) {
  std::vector<double> values(array.size());
  array.copy_to(values);
  std::cout << label << ':';
  for (const double value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

template <class Expected>
void show_refusal(const char* label, const auto& action) {
  try {
    action();
  } catch (const Expected&) {
    std::cout << label << ": refused\n";
  }
}

void use_functions(const Runtime& runtime, Target target) {
  const Options options{{"target", target}, {"defines", {"SCALE=3"}}, {"fma", false}};
  std::vector<double> x(6);
  std::iota(x.begin(), x.end(), 1.0);

  const Function dot = runtime.jit(R"(#include "zero.h"
    template <class T> T dot(ndarray<const T> x, ndarray<const T> y) {
      T sum = zero;
      for (auto i : prange(x.size())) sum += SCALE * x[i] * y[i];
      return sum;
    })",
                                   options);
  const Result first = dot(x, x);
  std::cout << dot.entry() << " on " << first.report().target << ": " << first.value<double>()
            << ", " << first.report().cache << ", then " << dot(x, x).report().cache << '\n';
  std::cout << "strided: " << dot(View(x.data(), {3}, {16}), View(&x[1], {3}, {16})).value<double>()
            << '\n';

  const auto [low, high] = runtime
                               .jit(R"(struct Extremes { float low, high; };
    Extremes f(const double* x, int n = 6) {
      float low = 1e9, high = -1e9;
      for (int i : prange(n)) { low = min(low, float(x[i])); high = max(high, float(x[i])); }
      return {low, high};
    })",
                                    options)(x)
                               .value<Extremes>();
  std::cout << "extremes: " << low << ' ' << high << '\n';

  const View matrix(x.data(), {2, 3});
  const Array out = Array::zeros(DType::float64, {2, 3});
  runtime.vectorize("double f(double a, double b) { return a - b; }", options)
      .call({matrix, View(x.data(), {3})}, {.out = out});
  show("vectorize", out);
  show("guvectorize",
       runtime
           .guvectorize("void f(ndarray<const double> row, double& last) { last = row[2]; }",
                        "(n)->()", options)(matrix)
           .array());
  show("reduce", runtime
                     .jit("[[reduce(axis=0)]] double f(double a, double b) { return a * b; }",
                          options)(matrix)
                     .array());
  show("stencil",
       runtime.stencil("double f(jitrun::window<double, 1> a) { return a(-1) + a(1); }", options)(x)
           .array());

  const Module module = runtime.load(R"(__constant__ double offset;
    __global__ void reverse(double* x) {
      __shared__ double tile[6];
      tile[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      x[threadIdx.x] = tile[5 - threadIdx.x] + offset;
    })",
                                     options);
  module.set("offset", 0.5);
  module.function("reverse").launch({.grid = 1, .block = 6}, x).wait();
  std::cout << "kernel: " << x.front() << ' ' << x.back() << '\n';

  show_refusal<ArgumentError>("too few", [&] { dot(x); });
}

}  // namespace

int main() try {
  const Runtime runtime(RuntimeOptions{{}, 64 << 20, [](LogLevel, std::string_view) {}});
  runtime.add_header("zero.h", "constexpr int zero = 0;");
  for (const Target target : {Target::cpu, Target::parallel}) use_functions(runtime, target);
  show_refusal<OptionError>("target_backend",
                            [] { jit("void f() {}", {{"target_backend", "cuda"}}); });
  show_refusal<CompileError>("syntax", [] { jit("void f() { g(); }")(); });
  show_refusal<KernelError>("assert", [] { jit("void f(int n) { assert(n > 0); }")(0); });
} catch (const Error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
