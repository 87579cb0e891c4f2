// cuRAND, which the CPU lacks. Source may include this as long as its kernels do not use it.
#pragma once

#define JITRUN_STATE(name)                      \
  using name JITRUN_LACKS("cuRAND") = unsigned; \
  using name##_t JITRUN_LACKS("cuRAND") = unsigned;

JITRUN_STATE(curandState)
JITRUN_STATE(curandStateXORWOW)
JITRUN_STATE(curandStatePhilox4_32_10)
JITRUN_STATE(curandStateMRG32k3a)
JITRUN_STATE(curandStateMtgp32)
JITRUN_STATE(curandStateSobol32)

#undef JITRUN_STATE

JITRUN_LACKS_FUNCTION(curand_init, "cuRAND")
JITRUN_LACKS_FUNCTION(curand, "cuRAND")
JITRUN_LACKS_FUNCTION(curand_uniform, "cuRAND")
JITRUN_LACKS_FUNCTION(curand_normal, "cuRAND")
