; The options fma and fastmath become flags on arithmetic, and on nothing else.
; RUN: jitrun-opt relax-floating-point %s | FileCheck %s -DFLAGS='contract '
; RUN: jitrun-opt relax-floating-point %s --fastmath | FileCheck %s -DFLAGS='fast '
; RUN: jitrun-opt relax-floating-point %s --no-fma | FileCheck %s -DFLAGS=

; CHECK-LABEL: @f(
; CHECK-NEXT: fmul [[FLAGS]]float
; CHECK-NEXT: call [[FLAGS]]float @sinf
; CHECK-NEXT: call float @_ZN6jitrun5exact3addEff
; CHECK-NEXT: select i1
define float @f(float %x, i1 %c) {
  %square = fmul float %x, %x
  %sine = call float @sinf(float %square)
  %sum = call float @_ZN6jitrun5exact3addEff(float %sine, float %x)
  %chosen = select i1 %c, float %sum, float %x
  ret float %chosen
}

; Functions in jitrun::exact, which implement __fadd_rn and the like, are never relaxed.
; CHECK-LABEL: define float @_ZN6jitrun5exact3addEff(
; CHECK-NEXT: fadd float
define float @_ZN6jitrun5exact3addEff(float %x, float %y) {
  %sum = fadd float %x, %y
  ret float %sum
}

declare float @sinf(float)
