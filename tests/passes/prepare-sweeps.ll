; A sweep that may be widened keeps its first argument through the optimiser. Under an option that
; allows no gangs, it becomes scalar code at once.
; RUN: cat %s %sweep | jitrun-opt prepare-sweeps - | FileCheck %s
; RUN: cat %s %sweep | jitrun-opt prepare-sweeps - --boundscheck | FileCheck %s --check-prefix=ONE

; CHECK: call void (...) @llvm.fake.use(i64 %lanes)
; CHECK: call i64 @__jitrun_choose_lanes(
; CHECK: declare range(i64 0, 32) i64 @__jitrun_lane()
; CHECK: declare range(i64 1, 33) i64 @__jitrun_lanes()

; ONE-LABEL: define void @sweep(
; ONE-NEXT: store i64 0, ptr %p
; ONE-NEXT: store i64 1, ptr %p
; ONE-LABEL: define i64 @choose(
; ONE-NEXT: ret i64 1
define void @sweep(i64 %lanes, ptr %p) {
  %lane = call i64 @__jitrun_lane()
  store i64 %lane, ptr %p
  %width = call i64 @__jitrun_lanes()
  store i64 %width, ptr %p
  ret void
}
