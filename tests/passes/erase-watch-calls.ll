; The prelude's notes to the checks go, and other calls stay.
; RUN: jitrun-opt erase-watch-calls %s | FileCheck %s

; CHECK: define void @f(
; CHECK-NEXT: call void @body()
; CHECK-NEXT: ret void
define void @f(i64 %i) {
  call void @__jitrun_enter_loop(i1 false)
  call void (...) @__jitrun_iteration(i64 %i)
  call void @body()
  call void @__jitrun_leave_loop()
  ret void
}

declare void @__jitrun_enter_loop(i1)
declare void @__jitrun_iteration(...)
declare void @__jitrun_leave_loop()
declare void @body()
