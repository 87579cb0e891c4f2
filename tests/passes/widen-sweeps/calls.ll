; A math function comes from libmvec. Any other call is made for one lane after another.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: call <8 x float> @_ZGVdN8v_expf(
; CHECK: @llvm.cttz
; CHECK: call void @unknown(float
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr float, ptr %a, i64 %i
  %x = load float, ptr %p
  %y = call float @llvm.exp.f32(float %x)
  call void @unknown(float %y)
  ret void
}

declare void @unknown(float)
