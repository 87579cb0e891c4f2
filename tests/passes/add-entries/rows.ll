; A thread becomes two entries: a loop over one row of the block, and code for one lane of a gang.
; With a check on, there is no gang.
; RUN: cat %s %kernel | jitrun-opt add-entries - | FileCheck %s --check-prefixes=CHECK,GANG
; RUN: cat %s %kernel | jitrun-opt add-entries - --racecheck \
; RUN:   | FileCheck %s --implicit-check-not=.gang

; CHECK: @jitrun_kernels = protected constant {{.*}} { ptr @jitrun_thread.kernel,
; GANG-SAME: ptr @jitrun_thread.gang,
; CHECK-NOT: @jitrun_thread(

; What comes before __jitrun_begin_thread is done once for the row.
; CHECK-LABEL: define {{.*}} @jitrun_thread.kernel(
; CHECK-NEXT: %out = load ptr
; CHECK: [[X:%.*]] = phi i32 [ %2, %{{.*}} ], [ [[NEXT:%[0-9]+]], %{{.*}} ]
; CHECK: store i32 [[X]], ptr %out
; CHECK: [[NEXT]] = add nuw nsw i32 [[X]], 1
; CHECK-NEXT: icmp ult i32 [[NEXT]], %3

; GANG-LABEL: define {{.*}} @jitrun_thread.gang(
; GANG: call i64 @__jitrun_lane()
; GANG: [[HAS_THREAD:%.*]] = call i1 @__jitrun_lane_below(
; GANG-NEXT: br i1 [[HAS_THREAD]]
define dso_local void @jitrun_thread(ptr %arguments) {
  %out = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  store i32 %x, ptr %out
  ret void
}
