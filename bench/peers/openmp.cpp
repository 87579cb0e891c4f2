// The loop as one would write it without jitrun. The driver compiles this when it runs, because
// -march=native must mean the machine being measured.
#include <cstdint>

extern "C" void increment_cpu(double* a, std::int64_t size) {
  for (std::int64_t i = 0; i < size; ++i) a[i] += 1;
}

extern "C" void increment_parallel(double* a, std::int64_t size) {
#pragma omp parallel for
  for (std::int64_t i = 0; i < size; ++i) a[i] += 1;
}
