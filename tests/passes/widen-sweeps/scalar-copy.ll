; The sweep stays as code for one lane, and calls its widened copy unless `lanes` is 1.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK: loop 0: 8 lanes
; CHECK-LABEL: define void @sweep(
; CHECK: icmp {{eq|ne}} i64 %lanes, 1
; CHECK-DAG: call void @sweep.lanes(i64 %lanes, ptr %a)
; CHECK-DAG: store i32 1, ptr %a
; CHECK-LABEL: define i64 @choose(
; CHECK-NEXT: ret i64 8
; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: store <8 x i32> splat (i32 1), ptr %a
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %p
  ret void
}
