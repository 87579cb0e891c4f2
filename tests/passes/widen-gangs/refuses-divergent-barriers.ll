; Lanes that wait at different barriers cannot run in step, so the kernel has no gang entry.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs - \
; RUN:   | FileCheck %s

; CHECK: jitrun_thread: 1 lanes its threads synchronise in different branches
; CHECK: @jitrun_kernels = {{.*}} ptr @jitrun_thread.kernel, ptr null,
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  %c = load i1, ptr %p
  br i1 %c, label %left, label %right
left:
  call i32 @__jitrun_barrier(i32 0)
  ret void
right:
  call i32 @__jitrun_barrier(i32 1)
  ret void
}
