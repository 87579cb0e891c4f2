// jitrun-bench: the probes that need no CUDA toolkit to build.
#include "bench/probes/probes.h"

int main(int argc, char** argv) {
  constexpr bench::Probe probes[] = {
      {"call-overhead", bench::call_overhead},
      {"small-loop", bench::small_loop},
      {"large-loop", bench::large_loop},
      {"new-function", bench::new_function},
      {"headers", bench::headers},
  };
  return bench::run_probe(probes, argc, argv);
}
