; An int index is consecutive unless it wraps within the gang. One scalar test chooses between a
; vector store and a loop over the lanes.
; RUN: cat %s %sweep %avx512 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --implicit-check-not=scatter

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[NO_WRAP:%.*]] = icmp slt i32 %first, 2147483641
; CHECK: br i1 [[NO_WRAP]]
; CHECK: store <8 x i32> splat (i32 1)
; CHECK: @llvm.cttz
; CHECK: store i32 1
define void @sweep(i64 %lanes, ptr %a, i32 %first) #0 {
  %i = call i64 @__jitrun_lane()
  %lane = trunc i64 %i to i32
  %index = add i32 %first, %lane
  %offset = sext i32 %index to i64
  %p = getelementptr i32, ptr %a, i64 %offset
  store i32 1, ptr %p
  ret void
}
