; A kernel with no barrier prefetches 2 KiB beyond each masked load, for the gangs that follow.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs,finish-gangs - \
; RUN:   | FileCheck %s

; CHECK-LABEL: define {{.*}} @jitrun_thread.gang.lanes(
; CHECK: [[AHEAD:%.*]] = getelementptr i8, ptr [[START:%.*]], i64 2048
; CHECK-NEXT: call void @llvm.prefetch.p0(ptr [[AHEAD]],
; CHECK: @llvm.masked.load{{.*}}(ptr align 4 [[START]],
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}
