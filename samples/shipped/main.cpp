// An application that ships no compiler: it needs only libjitrun.so and shipped.jrb, beside it.
//
//   sample-shipped [TARGET]
//
// The build makes the bundle, with jitrun_add_bundle. The kernels' files are not shipped either, as
// the bundle holds them.
#include <jitrun/jitrun.hpp>

#include <cmath>
#include <iostream>
#include <numeric>

#include "window.h"

int main(int argc, char** argv) try {
  const jitrun::Options options{{"target", argc > 1 ? argv[1] : "parallel"}};
  const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const jitrun::Runtime runtime({.bundles = {folder / "shipped.jrb"}, .compile = false});
  const jitrun::Module signal = runtime.load_file("signal.cpp", options);
  const jitrun::Module amplifier = runtime.load_file("gain.cu", options);

  constexpr int n = 100'000;
  std::vector<float> power(n), smoothed(n - window + 1);
  std::iota(power.begin(), power.end(), 1.0F);

  amplifier.set("factor", 0.5F);
  amplifier.function("gain").launch({.n = n}, power, n);
  signal.function("smooth")(power, smoothed);
  const jitrun::Array levels = signal.function("decibels")(smoothed).array();
  const jitrun::Result peak = signal.function("loudest")(levels);

  const jitrun::Report report = peak.report();
  std::cout << "The peak is " << peak.value<float>() << " dB, on " << report.device
            << ", with code from the " << report.cache << ".\n";
  const double expected = 10 * std::log10(0.5 * (n - ((window - 1) / 2.0)));
  return std::abs(peak.value<float>() - expected) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
