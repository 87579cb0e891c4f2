; A kernel that uses its warp gets a gang of 32. A shuffle and a ballot become vector operations.
; RUN: cat %s %kernel %avx512 \
; RUN:   | jitrun-opt add-entries,simplify,widen-gangs - \
; RUN:   | FileCheck %s --implicit-check-not='call i32 @__jitrun'

; CHECK: jitrun_thread: 32 lanes
; CHECK-LABEL: define {{.*}} @jitrun_thread.gang.lanes(
; CHECK: shufflevector <32 x i32> %{{.*}}, <32 x i32> <i32 1, i32 0, i32 3, i32 2,
; CHECK: bitcast <32 x i1> %{{.*}} to i32
define dso_local void @jitrun_thread(ptr %arguments) #0 {
  %a = load ptr, ptr %arguments
  call void @__jitrun_begin_thread()
  %x = call i32 @__jitrun_index(i32 0)
  %i = zext i32 %x to i64
  %p = getelementptr i32, ptr %a, i64 %i
  %own = load i32, ptr %p
  %lane = call i32 @__jitrun_index(i32 13)
  %partner = xor i32 %lane, 1
  %other = call i32 @__jitrun_shuffle(i32 -1, i32 %own, i32 %partner)
  %votes = call i32 @__jitrun_ballot(i32 -1, i32 %other)
  store i32 %votes, ptr %p
  ret void
}
