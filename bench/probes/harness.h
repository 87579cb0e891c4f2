// What every probe is made of. A probe times one thing, checks its results, and hands its raw
// samples to the driver, which alone knows about goals.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Named series, in seconds, bytes a second or counts.
using Samples = std::map<std::string, std::vector<double>>;
using Arguments = std::span<const std::string>;

struct Probe {
  std::string_view name;
  Samples (*run)(Arguments);
};

/// Adds a file's probes to jitrun-bench: `const Probes call_probes{{"name", function}};`
struct Probes {
  Probes(std::initializer_list<Probe> probes) noexcept;
};

/// Runs the probe that the command line names, and prints its samples as one line of JSON.
int run_probe(std::span<const Probe> probes, int argc, char** argv);

/// One of several things being compared. Each call of `sample` measures it once.
struct Contender {
  std::string name;
  std::function<double()> sample;
};

/// Lets the contenders take turns, so that a drifting clock rate or a noisy neighbour touches
/// all alike. One round more than `rounds` is run: the first is a warm-up, and is dropped.
Samples interleave(int rounds, const std::vector<Contender>& contenders);

/// The wall time of `work`, averaged over `repeats` calls.
template <class Work>
double seconds(Work&& work, int repeats = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

/// Fails the probe unless `holds`: the time of a wrong answer means nothing.
void require(bool holds, std::string_view claim);

}  // namespace bench
