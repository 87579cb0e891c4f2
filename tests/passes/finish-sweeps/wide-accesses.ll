; A gang's access that is wider than a register is split, in order of address.
; RUN: cat %s %avx2 | jitrun-opt finish-sweeps - | FileCheck %s
; RUN: cat %s %avx512 | jitrun-opt finish-sweeps - | FileCheck %s --check-prefix=AVX512

; CHECK-LABEL: @gang(
; CHECK-NEXT: getelementptr i8, ptr %p, i64 0
; CHECK-NEXT: load <8 x float>
; CHECK-NEXT: getelementptr i8, ptr %p, i64 32
; CHECK-NEXT: load <8 x float>
; CHECK-COUNT-2: store <8 x float>
; AVX512-LABEL: @gang(
; AVX512-NEXT: load <16 x float>
define void @gang(ptr %p, ptr %q) "jitrun-gang" #0 {
  %v = load <16 x float>, ptr %p
  store <16 x float> %v, ptr %q
  ret void
}

; CHECK-LABEL: @not_a_gang(
; CHECK-NEXT: store <16 x float>
define void @not_a_gang(ptr %p) #0 {
  store <16 x float> zeroinitializer, ptr %p
  ret void
}
