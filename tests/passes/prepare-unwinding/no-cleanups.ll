; With no destructor to run, the optimiser is told that nothing throws.
; RUN: jitrun-opt prepare-unwinding %s | FileCheck %s

; CHECK: define void @f(ptr %callback) [[NOUNWIND:#[0-9]+]]
; CHECK: call void %callback() [[NOUNWIND]]
; CHECK: attributes [[NOUNWIND]] = { nounwind }
define void @f(ptr %callback) {
  call void %callback()
  ret void
}
