; Additions to one address are summed, and made once. If a lane uses the result, each lane makes its
; own.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[SUM:%.*]] = call i32 @llvm.vector.reduce.add
; CHECK-NEXT: atomicrmw add ptr %total, i32 [[SUM]]
; CHECK: @llvm.cttz
; CHECK: atomicrmw add ptr %tickets, i32 1
define void @sweep(i64 %lanes, ptr %a, ptr %total, ptr %tickets) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  atomicrmw add ptr %total, i32 %x monotonic
  %ticket = atomicrmw add ptr %tickets, i32 1 monotonic
  store i32 %ticket, ptr %p
  ret void
}
