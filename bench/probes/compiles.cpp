// Times compiles in a running process. Each source adds a constant of its own, so no cache can
// serve it; writing it to the disk cache is part of the time.
#include <fmt/format.h>
#include <jitrun/jitrun.hpp>

#include "bench/probes/harness.h"
#include "bench/probes/increment.h"

namespace bench {
namespace {

constexpr const char* standard_headers[] = {
    "cstdint",  "cstddef",   "cmath",    "cstdio",   "cstdlib", "cassert",
    "cfloat",   "climits",   "stdint.h", "stddef.h", "math.h",  "stdio.h",
    "stdlib.h", "assert.h",  "float.h",  "limits.h", "limits",  "type_traits",
    "utility",  "algorithm", "array",    "complex",  "cuda.h",  "cuda_runtime.h"};

constexpr int elements = 256;

int next_constant() {
  static int last = 0;
  return ++last;
}

// From the source's text to the end of the first call.
double time_new_function(const std::string& target, std::string_view preamble) {
  const int constant = next_constant();
  const std::string source = fmt::format(
      "{}\nvoid add(ndarray<double> a) {{ for (auto i : prange(a.size())) a[i] += {}; }}", preamble,
      constant);
  std::vector<double> a(elements);
  std::optional<jitrun::Function> add;  // Unloading it is no part of the time.
  jitrun::Cache cache{};
  const double time = seconds([&] {
    add = jitrun::jit(source, {{"target", target}});
    cache = (*add)(a).report().cache;
  });
  require(cache == jitrun::Cache::miss, "the cache does not hold a new function");
  require_incremented(a, constant);
  return time;
}

double time_new_global(std::string_view preamble) {
  const int constant = next_constant();
  const std::string source = fmt::format(
      "{}\n__global__ void add(double* a) {{ a[threadIdx.x] += {}; }}", preamble, constant);
  std::vector<double> a(elements);
  std::optional<jitrun::Function> add;
  jitrun::Cache cache{};
  const double time = seconds([&] {
    add = jitrun::jit(source, {{"target", "cuda"}});
    cache = add->launch({.grid = 1, .block = elements}, a).report().cache;
  });
  require(cache == jitrun::Cache::miss, "the cache does not hold a new kernel");
  require_incremented(a, constant);
  return time;
}

// `TARGET`: a kernel never seen before, from its source to the end of its first call.
Samples new_function(Arguments arguments) {
  require(arguments.size() == 1, "the argument is a target");
  return interleave(9, {{"time", [&] { return time_new_function(arguments[0], ""); }}});
}

// `TARGET`, or `global` for a `__global__` kernel: a compile with each standard header and
// with none.
Samples headers(Arguments arguments) {
  require(arguments.size() == 1, "the argument is a target, or \"global\"");
  const std::string& kind = arguments[0];
  const auto time = [&](std::string_view preamble) {
    return kind == "global" ? time_new_global(preamble) : time_new_function(kind, preamble);
  };
  // One warm-up serves all headers, where interleave() would spend a whole round on it.
  time("");
  Samples samples;
  for (int round = 0; round < 3; ++round) {
    for (int k = 0; const char* header : standard_headers) {
      if (k++ % 8 == 0) samples["none"].push_back(time(""));
      const std::string name = fmt::format("<{}>", header);
      samples[name].push_back(time("#include " + name));
    }
  }
  return samples;
}

const Probes compile_probes{
    {"new-function", new_function},
    {"headers", headers},
};

}  // namespace
}  // namespace bench
