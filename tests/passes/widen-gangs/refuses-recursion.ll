; A helper that needs its thread's index and stays a call would not know its lane.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs - \
; RUN:   | FileCheck %s

; CHECK: jitrun_thread: 1 lanes it has a helper that cannot be inlined
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  call void @recursive()
  ret void
}

define void @recursive() #0 {
  call i32 @__jitrun_index(i32 0)
  call void @recursive()
  ret void
}
