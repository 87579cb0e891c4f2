; Only what a kernel reaches, or the module exports, is kept.
; RUN: jitrun-opt drop-unused %s | FileCheck %s --implicit-check-not=@unused

; CHECK: @exported = protected global
@exported = protected global i32 0
@unused_variable = global i32 0

; CHECK: define void @jitrun_thread(
define void @jitrun_thread(ptr %arguments) {
  call void @helper()
  ret void
}

; CHECK: define internal void @helper(
define void @helper() {
  ret void
}

define void @unused_function() {
  store i32 1, ptr @unused_variable
  ret void
}
