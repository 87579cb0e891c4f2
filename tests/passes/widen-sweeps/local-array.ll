; The lanes' copies of a local array are interleaved, so one index for all is one vector access.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: alloca [8 x [400 x i8]]
; CHECK: store <8 x i32>
; CHECK: load <8 x i32>
define void @sweep(i64 %lanes, ptr %a, i64 %j, i64 %k) #0 {
  %local = alloca [100 x i32]
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %to = getelementptr i32, ptr %local, i64 %j
  store i32 %x, ptr %to
  %from = getelementptr i32, ptr %local, i64 %k
  %y = load i32, ptr %from
  store i32 %y, ptr %p
  ret void
}
