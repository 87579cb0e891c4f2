; Straight arithmetic on arrays is left to LLVM's vectoriser, so no reason is given.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - \
; RUN:   | FileCheck %s --implicit-check-not=sweep.lanes

; CHECK: loop 0: 1 lanes{{ *$}}
; CHECK-LABEL: define i64 @choose(
; CHECK-NEXT: ret i64 1
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %p
  ret void
}
