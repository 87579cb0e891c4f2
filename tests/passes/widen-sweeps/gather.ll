; b[a[i]] is a gather or a scatter with AVX-512, and otherwise an access for each lane.
; RUN: cat %s %sweep %avx512 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AVX512
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: load <8 x i64>, ptr %a
; AVX512: call <8 x float> @llvm.masked.gather
; AVX2-COUNT-8: load float
; CHECK: fmul <8 x float>
; AVX512: call void @llvm.masked.scatter
; AVX2-COUNT-8: store float
define void @sweep(i64 %lanes, ptr %a, ptr %b) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i64, ptr %a, i64 %i
  %index = load i64, ptr %p
  %q = getelementptr float, ptr %b, i64 %index
  %x = load float, ptr %q
  %square = fmul float %x, %x
  store float %square, ptr %q
  ret void
}
