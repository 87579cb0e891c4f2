; An atomic on shared memory is marked as private to the host thread. One on other memory is not.
; RUN: cat %s %kernel | jitrun-opt place-shared-memory,add-entries,mark-unshared-atomics - \
; RUN:   | FileCheck %s

@count = internal thread_local global i32 undef

; CHECK-LABEL: define {{.*}} @jitrun_thread.kernel(
; CHECK: atomicrmw add ptr %{{.*}}, i32 1 syncscope("singlethread") monotonic
; CHECK: atomicrmw add ptr %global, i32 2 monotonic
define dso_local void @jitrun_thread(ptr %arguments) {
  %global = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  atomicrmw add ptr @count, i32 1 monotonic
  atomicrmw add ptr %global, i32 2 monotonic
  ret void
}
