// The much-copied Numba tutorial, which adds 1 to ten million doubles "with GPU".
//
//   sample-tutorial [ELEMENTS]
//
// Its @jit(target_backend='cuda') ends in a KeyError, and deleting the option prints a CPU's time
// under the GPU's name. Here the option is refused with the right spelling, and each time is
// labelled with where the call really ran.
#include <jitrun/jitrun.hpp>

#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

constexpr const char* source = R"(
  void increment(ndarray<double> a) {
    for (int64_t i = 0; i < a.size(); ++i) a[i] += 1;
  })";

bool show_refusal() {
  std::cout << "With the tutorial's target_backend=\"cuda\":\n";
  try {
    jitrun::jit(source, {{"target_backend", "cuda"}});
  } catch (const jitrun::OptionError& error) {
    std::cout << error.what() << "\n\n";
    return true;
  }
  std::cerr << "The option was accepted, and should not have been.\n";
  return false;
}

// Returns whether the answer was right. Throws TargetError if the target cannot run here.
bool time_target(jitrun::Target target, long elements) {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  const jitrun::Function increment = jitrun::jit(source, {{"target", target}});
  std::vector<double> a(elements, 1.0);

  // The first call compiles, or reads the cache, so the second is the one to compare.
  const auto start = Clock::now();
  const jitrun::Report first = increment(a).report();
  const auto middle = Clock::now();
  const jitrun::Report second = increment(a).report();
  const auto end = Clock::now();

  std::cout << second.target << " (" << second.device << "): " << Milliseconds(end - middle).count()
            << " ms";
  if (second.bytes_moved != 0) std::cout << ", of which " << second.transfer_ms << " ms copying";
  std::cout << "; the first call took " << Milliseconds(middle - start).count()
            << " ms (cache: " << first.cache << ")\n";

  const double sum = std::accumulate(a.begin(), a.end(), 0.0);
  const double expected = 3.0 * static_cast<double>(elements);
  if (sum != expected) std::cerr << "The sum is " << sum << ", not " << expected << ".\n";
  return sum == expected;
}

}  // namespace

int main(int argc, char** argv) try {
  const long elements = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 10'000'000;
  if (argc > 2 || elements <= 0) {
    std::cerr << "usage: sample-tutorial [ELEMENTS]\n";
    return 2;
  }
  std::cout << std::fixed << std::setprecision(2);

  bool all_right = show_refusal();
  for (const auto target : {jitrun::Target::cpu, jitrun::Target::parallel, jitrun::Target::cuda}) {
    try {
      all_right &= time_target(target, elements);
    } catch (const jitrun::TargetError& error) {
      std::cout << target << ": not run. " << error.what() << '\n';
      all_right &= !jitrun::available(target);
    }
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
