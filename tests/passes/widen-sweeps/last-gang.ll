; Lanes beyond the last iteration touch no memory. A full gang gets a copy with no mask.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s
; RUN: cat %s %sweep %avx512 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: icmp ugt i64 %left, 7
; CHECK: store <8 x i32> splat (i32 1), ptr %a
; CHECK: call void @llvm.masked.store
define void @sweep(i64 %lanes, ptr %a, i64 %left) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %active = call i1 @__jitrun_lane_below(i64 %left)
  br i1 %active, label %body, label %done
body:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
