// Times calls of compiled code on the CPU.
#include <dlfcn.h>
#include <jitrun/jitrun.hpp>
#include <stdexcept>
#include <thread>

#include "bench/probes/allocations.h"
#include "bench/probes/harness.h"
#include "bench/probes/increment.h"

namespace bench {
namespace {

using Reference = void (*)(double*, std::int64_t);

// The library stays open, because OpenMP's threads outlive its loops.
Reference load_reference(const std::string& path, const std::string& target) {
  void* library = ::dlopen(path.c_str(), RTLD_NOW);
  void* symbol = library != nullptr ? ::dlsym(library, ("increment_" + target).c_str()) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(::dlerror());
  return reinterpret_cast<Reference>(symbol);
}

// A call with one small array and a trivial body: its time, and its allocations.
Samples call_overhead(Arguments) {
  constexpr int batch = 200'000;
  std::vector<double> a(8);
  const jitrun::Function touch = jitrun::jit("void touch(ndarray<double> a) { a[0] += 1; }");
  // A count of zero below would prove nothing if the library bypassed our operator new.
  require(allocations_during([&] { touch(a); }) > 0, "the first call's allocations are counted");

  int calls = 1;
  const auto time_batch = [&] {
    calls += batch;
    return seconds([&] { touch(a); }, batch);
  };
  Samples samples = interleave(15, {{"time", time_batch}});
  samples["allocations"] = {static_cast<double>(allocations_during(time_batch)) / batch};
  require(a[0] == calls, "every call ran");
  return samples;
}

// How much longer a call takes if it makes an array.
Samples temporary(Arguments) {
  constexpr int batch = 200'000;
  std::vector<double> a(100);
  const auto contender = [&](const char* name, const std::string& array) -> Contender {
    const std::string source = "void f(ndarray<double> a, int k) { auto t = " + array +
                               "; t[k] = a[0] + 1; a[0] = t[1]; }";
    return {name, [&, f = jitrun::jit(source)] { return seconds([&] { f(a, 1); }, batch); }};
  };
  Samples samples = interleave(
      15, {contender("with", "jitrun::empty<double>(a.size())"), contender("without", "a")});
  require(a[0] == 2 * 16 * batch, "every call ran");
  for (std::size_t k = 0; k < samples["with"].size(); ++k)
    samples["extra"].push_back(samples["with"][k] - samples["without"][k]);
  return samples;
}

// A loop over 1,000 elements, on `parallel` and on `cpu`.
Samples small_loop(Arguments) {
  constexpr int batch = 20'000;
  std::vector<double> a(1000);
  int calls = 0;
  const auto on = [&](const char* target) -> Contender {
    return {target, [&, increment = jitrun::jit(increment_source, {{"target", target}})] {
              calls += batch;
              return seconds([&] { increment(a); }, batch);
            }};
  };
  Samples samples = interleave(15, {on("parallel"), on("cpu")});
  require_incremented(a, calls);
  return samples;
}

// `TARGET REFERENCE.so`: a loop over ten million elements, beside the same loop in C++.
Samples large_loop(Arguments arguments) {
  require(arguments.size() == 2, "the arguments are a target and the reference's library");
  const jitrun::Function increment = jitrun::jit(increment_source, {{"target", arguments[0]}});
  const Reference reference = load_reference(arguments[1], arguments[0]);

  // Both sides work on the very same pages.
  std::vector<double> a(10'000'000);
  int calls = 0;
  const auto time_batch = [&](auto loop) {
    constexpr int batch = 10;
    // Idle workers spin for a while. Let the other side's fall asleep, then wake our own.
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    loop();
    calls += 1 + batch;
    return seconds(loop, batch);
  };
  const auto ours = [&] { return time_batch([&] { increment(a); }); };
  const auto theirs = [&] { return time_batch([&] { reference(a.data(), std::ssize(a)); }); };
  Samples samples = interleave(15, {{"jitrun", ours}, {"c++", theirs}});
  require_incremented(a, calls);
  return samples;
}

const Probes call_probes{
    {"call-overhead", call_overhead},
    {"temporary", temporary},
    {"small-loop", small_loop},
    {"large-loop", large_loop},
};

}  // namespace
}  // namespace bench
