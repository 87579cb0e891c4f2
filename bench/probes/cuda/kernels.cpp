// Times what jitrun adds to the driver and to NVRTC, for a `__global__` kernel.
//
// jitrun always compiles first. NVRTC opens its builtins library by bare name, which may succeed
// only once jitrun has loaded that library.
#include <fmt/format.h>
#include <jitrun/jitrun.hpp>

#include "bench/probes/cuda/bare.h"
#include "bench/probes/cuda/probes.h"
#include "bench/probes/increment.h"

namespace bench {
namespace {

constexpr int threads = 32;

// With the operands below, a launch adds `constant` to each y.
std::string axpy_source(int constant) {
  return fmt::format(R"(
    extern "C" __global__ void axpy(int n, float a, const float* x, float* y) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] += a * x[i] * {};
    }})",
                     constant);
}

class Operands {
 public:
  void launch(const jitrun::Function& axpy) const {
    axpy.launch({.grid = 1, .block = threads}, n_, a_, x_, y_);
  }

  void launch(const bare::Kernel& axpy) {
    void* x = x_.data();
    void* y = y_.data();
    void* parameters[] = {&n_, &a_, static_cast<void*>(&x), static_cast<void*>(&y)};
    axpy.launch(threads, parameters);
  }

  std::vector<jitrun::Arg> args() const { return {n_, a_, x_, y_}; }

  void require_total(int total) const {
    std::vector<float> y(threads);
    y_.copy_to(y);
    require_incremented(y, total);
  }

 private:
  int n_ = threads;
  float a_ = 1;
  jitrun::Array x_ = jitrun::to_device(std::vector<float>(threads, 1));
  jitrun::Array y_ = jitrun::to_device(std::vector<float>(threads, 0));
};

}  // namespace

Samples launch_overhead(Arguments) {
  bare::enter_context();
  Operands operands;
  const jitrun::Function checked = jitrun::jit(axpy_source(1), {{"target", "cuda"}});
  checked.compile(operands.args());
  const bare::Kernel unchecked(bare::compile(axpy_source(1)), "axpy");

  int launches = 0;
  const auto time_batch = [&](const auto& kernel) {
    constexpr int batch = 500;  // Few enough to fit the driver's queue, so no launch waits.
    const double time = seconds([&] { operands.launch(kernel); }, batch);
    bare::check(cuCtxSynchronize());
    launches += batch;
    return time;
  };
  Samples samples = interleave(101, {{"jitrun", [&] { return time_batch(checked); }},
                                     {"bare", [&] { return time_batch(unchecked); }}});
  operands.require_total(launches);
  return samples;
}

Samples new_kernel(Arguments) {
  bare::enter_context();
  Operands operands;
  const std::vector<jitrun::Arg> args = operands.args();
  int constant = 1;  // Multiplying by 1 would make a smaller kernel than the others.
  int total = 0;

  // Ours also stores the cubin on disk and loads it. NVRTC's is loaded off the clock.
  const auto ours = [&] {
    const std::string source = axpy_source(++constant);
    std::optional<jitrun::Function> axpy;
    jitrun::Cache cache{};
    const double time = seconds([&] {
      axpy = jitrun::jit(source, {{"target", "cuda"}});
      cache = axpy->compile(args);
    });
    require(cache == jitrun::Cache::miss, "the cache does not hold a new kernel");
    operands.launch(*axpy);
    operands.require_total(total += constant);
    return time;
  };
  const auto theirs = [&] {
    const std::string source = axpy_source(++constant);
    std::string cubin;
    const double time = seconds([&] { cubin = bare::compile(source); });
    const bare::Kernel axpy(cubin, "axpy");
    operands.launch(axpy);
    operands.require_total(total += constant);
    return time;
  };
  return interleave(11, {{"jitrun", ours}, {"bare", theirs}});
}

}  // namespace bench
