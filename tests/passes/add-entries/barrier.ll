; With a barrier, the one-lane entry has no loop: each thread is a fiber, and calls the runtime.
; RUN: cat %s %kernel | jitrun-opt add-entries - | FileCheck %s

; The last two members are one_lane_suspends and gang_runs_block.
; CHECK: @jitrun_kernels = {{.*}} i32 1024, i32 1, i32 1 }]
; CHECK-LABEL: define {{.*}} @jitrun_thread.kernel(
; CHECK-NOT: phi
; CHECK: call i32 %{{.*}}(ptr %1, i32 0)
; CHECK-NEXT: ret void
; CHECK-LABEL: define {{.*}} @jitrun_thread.gang(
; CHECK: call i32 @__jitrun_gang_barrier(i32 0)
define dso_local void @jitrun_thread(ptr %arguments) {
  call void @__jitrun_begin_thread()
  call i32 @__jitrun_barrier(i32 0)
  ret void
}
