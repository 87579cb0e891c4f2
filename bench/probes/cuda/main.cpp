// jitrun-bench-cuda: the probes that need the CUDA toolkit to build, and a GPU to run.
#include "bench/probes/cuda/probes.h"

int main(int argc, char** argv) {
  constexpr bench::Probe probes[] = {
      {"launch-overhead", bench::launch_overhead},
      {"new-kernel", bench::new_kernel},
      {"increment-bandwidth", bench::increment_bandwidth},
      {"nest-bandwidth", bench::nest_bandwidth},
      {"sum-bandwidth", bench::sum_bandwidth},
      {"host-loop", bench::host_loop},
  };
  return bench::run_probe(probes, argc, argv);
}
