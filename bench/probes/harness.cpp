// The command line and the output that all probes share.
#include "bench/probes/harness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace bench {
namespace {

void print(const Samples& samples) {
  std::vector<std::string> members;
  for (const auto& [name, values] : samples) {
    members.push_back(fmt::format("\"{}\": [{}]", name, fmt::join(values, ", ")));
  }
  fmt::print("{{{}}}\n", fmt::join(members, ", "));
}

}  // namespace

int run_probe(std::span<const Probe> probes, int argc, char** argv) {
  const auto probe = std::ranges::find(probes, argc > 1 ? argv[1] : "", &Probe::name);
  if (probe == probes.end()) {
    fmt::print(stderr, "This is a helper of bench/run. Name one of its probes:\n");
    for (const Probe& known : probes) fmt::print(stderr, "  {}\n", known.name);
    return 2;
  }
  try {
    print(probe->run(std::vector<std::string>(argv + 2, argv + argc)));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", probe->name, error.what());
    return 1;
  }
}

Samples interleave(int rounds, const std::vector<Contender>& contenders) {
  for (const Contender& contender : contenders) contender.sample();
  Samples samples;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, sample] : contenders) samples[name].push_back(sample());
  }
  return samples;
}

void require(bool holds, std::string_view claim) {
  if (!holds) throw std::runtime_error(fmt::format("expected that {}", claim));
}

}  // namespace bench
