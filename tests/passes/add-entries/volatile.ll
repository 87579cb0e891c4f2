; Code that relies on a warp running in step gets it: single threads wait for their warp before each
; volatile access, and after a store.
; RUN: cat %s %kernel | jitrun-opt add-entries - | FileCheck %s

; CHECK-LABEL: define {{.*}} @jitrun_thread.kernel(
; CHECK: call i32 %{{.*}}(ptr %1, i32 256)
; CHECK-NEXT: load volatile
; CHECK: call i32 %{{.*}}(ptr %1, i32 512)
; CHECK-NEXT: store volatile
; CHECK: call i32 %{{.*}}(ptr %1, i32 513)
define dso_local void @jitrun_thread(ptr %arguments) {
  %p = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = load volatile i32, ptr %p
  store volatile i32 %x, ptr %p
  ret void
}
