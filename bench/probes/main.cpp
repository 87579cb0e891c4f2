// jitrun-bench: the probes that need no CUDA toolkit to build.
#include "bench/probes/harness.h"

namespace {

// Within a function, because other files add to it before this one is initialised.
std::vector<bench::Probe>& registered() {
  static std::vector<bench::Probe> probes;
  return probes;
}

}  // namespace

bench::Probes::Probes(std::initializer_list<Probe> probes) noexcept {
  registered().insert(registered().end(), probes);
}

int main(int argc, char** argv) { return bench::run_probe(registered(), argc, argv); }
