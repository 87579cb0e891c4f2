; fdim(inf, inf) is 0, and LLVM would fold it to a NaN. So it stays a call.
; RUN: jitrun-opt avoid-simplifier-errata,simplify %s | FileCheck %s

; CHECK: call {{.*}}double @fdim(
define double @f() {
  %d = call double @fdim(double 0x7FF0000000000000, double 0x7FF0000000000000)
  ret double %d
}

declare double @fdim(double, double) nounwind willreturn memory(none)
