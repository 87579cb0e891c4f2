; A check's failure takes the landing pad of the marker before it, and the marker goes.
; RUN: jitrun-opt finish-unwinding %s | FileCheck %s --implicit-check-not=__jitrun_may_fail

; CHECK-LABEL: define void @while_alive(
; CHECK: invoke void %fail()
; CHECK-NEXT: unwind label %cleanup
define void @while_alive(ptr %fail) personality ptr @__gcc_personality_v0 {
  invoke void @__jitrun_may_fail() to label %check unwind label %cleanup
check:
  call void %fail()
  unreachable
cleanup:
  %error = landingpad { ptr, i32 } cleanup
  call void @destructor()
  resume { ptr, i32 } %error
}

; The object must not be destroyed twice.
; CHECK-LABEL: define void @after_destructor(
; CHECK: call void %fail()
define void @after_destructor(ptr %fail) personality ptr @__gcc_personality_v0 {
  invoke void @__jitrun_may_fail() to label %check unwind label %cleanup
check:
  call void @destructor()
  call void %fail()
  unreachable
cleanup:
  %error = landingpad { ptr, i32 } cleanup
  call void @destructor()
  resume { ptr, i32 } %error
}

define void @destructor() {
  ret void
}

define void @__jitrun_may_fail() {
  ret void
}

declare i32 @__gcc_personality_v0(...)
