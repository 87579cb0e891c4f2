; At a barrier, a gang saves its live values and where to resume in its frame, and the next gang
; runs. No call is left.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs,finish-gangs - \
; RUN:   | FileCheck %s --implicit-check-not='call i32 @__jitrun' --implicit-check-not=prefetch

; CHECK-LABEL: define {{.*}} @jitrun_thread.gang.lanes(
; CHECK: [[FRAME:%.*]] = phi ptr
; CHECK: switch i32 %{{.*}}, label %[[NEXT:[0-9]+]] [
; CHECK-NEXT: i32 0, label
; CHECK-NEXT: i32 1, label %[[RESUME:[0-9]+]]
; CHECK: [[VALUE:%.*]] = call <32 x i32> @llvm.masked.load
; CHECK-NEXT: [[SLOT:%.*]] = getelementptr i8, ptr [[FRAME]], i64 [[OFFSET:[0-9]+]]
; CHECK-NEXT: store <32 x i32> [[VALUE]], ptr [[SLOT]]
; CHECK: store i32 1, ptr
; CHECK-NEXT: br label %[[NEXT]]
; CHECK: {{^}}[[RESUME]]:
; CHECK: [[SAME_SLOT:%.*]] = getelementptr i8, ptr [[FRAME]], i64 [[OFFSET]]
; CHECK-NEXT: load <32 x i32>, ptr [[SAME_SLOT]]
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  %before = load i32, ptr %p
  call i32 @__jitrun_barrier(i32 0)
  store i32 %before, ptr %p
  ret void
}
