; Either check tells the runtime of a parallel loop's start and end, and of each iteration.
; RUN: jitrun-opt add-checks,erase-watch-calls %s --boundscheck | FileCheck %s
; RUN: jitrun-opt add-checks,erase-watch-calls %s --racecheck | FileCheck %s

; CHECK: [[INDICES:%.*]] = alloca i64, i32 2
; CHECK: call void %{{.*}}(i32 0)
; CHECK: store i64 %i
; CHECK: store i64 %j
; CHECK: call void %{{.*}}(ptr [[INDICES]], i32 2)
; CHECK: call void %{{.*}}()
define void @f(i64 %i, i64 %j) {
  call void @__jitrun_enter_loop(i1 false)
  call void (...) @__jitrun_iteration(i64 %i, i64 %j)
  call void @__jitrun_leave_loop()
  ret void
}

declare void @__jitrun_enter_loop(i1)
declare void @__jitrun_iteration(...)
declare void @__jitrun_leave_loop()
