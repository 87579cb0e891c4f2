; Helpers that lead to a barrier or to shared memory are inlined. Others, and recursive ones, stay.
; RUN: cat %s %kernel | jitrun-opt inline-collectives - | FileCheck %s

@tile = internal thread_local global i32 undef

; CHECK-LABEL: define void @jitrun_thread(
; CHECK-NEXT: store i32 1, ptr @tile
; CHECK-NEXT: call i32 @__jitrun_barrier(
; CHECK-NEXT: call void @plain()
; CHECK-NEXT: call void @recursive()
define void @jitrun_thread(ptr %arguments) {
  call void @fill()
  call void @outer()
  call void @plain()
  call void @recursive()
  ret void
}

define internal void @fill() {
  store i32 1, ptr @tile
  ret void
}

define internal void @outer() {
  call void @inner()
  ret void
}

define internal void @inner() noinline {
  call i32 @__jitrun_barrier(i32 0)
  ret void
}

define internal void @plain() {
  ret void
}

define internal void @recursive() {
  call i32 @__jitrun_barrier(i32 0)
  call void @recursive()
  ret void
}
