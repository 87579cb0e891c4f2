// Complex numbers in C's style.
#pragma once

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// The division first scales by the divisor's size, so that its square stays in range.
#define JITRUN_COMPLEX(Z, T, f)                                                             \
  JITRUN_INTRINSIC Z make_##Z(T real, T imaginary) { return {real, imaginary}; }            \
  JITRUN_INTRINSIC T cuCreal##f(Z z) { return z.x; }                                        \
  JITRUN_INTRINSIC T cuCimag##f(Z z) { return z.y; }                                        \
  JITRUN_INTRINSIC T cuCabs##f(Z z) { return hypot(z.x, z.y); }                             \
  JITRUN_INTRINSIC Z cuConj##f(Z z) { return {z.x, -z.y}; }                                 \
  JITRUN_INTRINSIC Z cuCadd##f(Z a, Z b) { return {a.x + b.x, a.y + b.y}; }                 \
  JITRUN_INTRINSIC Z cuCsub##f(Z a, Z b) { return {a.x - b.x, a.y - b.y}; }                 \
  JITRUN_INTRINSIC Z cuCmul##f(Z a, Z b) {                                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                  \
  }                                                                                         \
  JITRUN_INTRINSIC Z cuCfma##f(Z a, Z b, Z c) { return cuCadd##f(cuCmul##f(a, b), c); }     \
  JITRUN_INTRINSIC Z cuCdiv##f(Z a, Z b) {                                                  \
    const T size = fmax(fabs(b.x), fabs(b.y));                                              \
    const Z unit{b.x / size, -b.y / size}, top = cuCmul##f({a.x / size, a.y / size}, unit); \
    const T bottom = unit.x * unit.x + unit.y * unit.y;                                     \
    return {top.x / bottom, top.y / bottom};                                                \
  }

JITRUN_COMPLEX(cuFloatComplex, float, f)
JITRUN_COMPLEX(cuDoubleComplex, double, )

#undef JITRUN_COMPLEX

JITRUN_INTRINSIC cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
JITRUN_INTRINSIC cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
JITRUN_INTRINSIC cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return {float(z.x), float(z.y)};
}
