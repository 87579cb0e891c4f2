; a[-i] is one load from 7 elements back, in reverse.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[START:%.*]] = getelementptr i8, ptr %b, i64 -28
; CHECK: [[X:%.*]] = load <8 x i32>, ptr [[START]]
; CHECK: shufflevector <8 x i32> [[X]], {{.*}} <i32 7, i32 6, i32 5,
define void @sweep(i64 %lanes, ptr %a, ptr %b) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %back = sub i64 0, %i
  %q = getelementptr i32, ptr %b, i64 %back
  %x = load i32, ptr %q
  store i32 %x, ptr %p
  ret void
}
