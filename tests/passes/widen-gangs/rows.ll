; A row's threads run across lanes, and the table of kernels points to the widened entry.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs - \
; RUN:   | FileCheck %s

; CHECK: jitrun_thread: [[LANES:[0-9]+]] lanes
; CHECK: @jitrun_kernels = {{.*}} ptr @jitrun_thread.kernel, ptr @jitrun_thread.gang.lanes,
; CHECK-LABEL: define {{.*}} @jitrun_thread.gang.lanes(
; CHECK: store <[[LANES]] x i32>
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 %x, ptr %p
  ret void
}
