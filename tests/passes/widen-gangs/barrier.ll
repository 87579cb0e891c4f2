; A gang reaches a barrier once, with the number of its lanes' votes.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs - \
; RUN:   | FileCheck %s

; CHECK-LABEL: define {{.*}} @jitrun_thread.gang.lanes(
; CHECK: [[VOTES:%.*]] = call {{.*}} @llvm.ctpop
; CHECK: call i32 @__jitrun_gang_barrier(i32 [[VOTES]])
; CHECK-NOT: call i32 @__jitrun_gang_barrier
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  %vote = load i32, ptr %p
  %count = call i32 @__jitrun_barrier(i32 %vote)
  store i32 %count, ptr %p
  ret void
}
