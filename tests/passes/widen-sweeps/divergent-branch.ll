; A branch that lanes disagree on becomes a mask. A side that no lane takes is skipped.
; RUN: cat %s %sweep %avx512 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[MASK:%.*]] = icmp sgt <8 x i32>
; CHECK: [[BITS:%.*]] = bitcast <8 x i1> [[MASK]] to i8
; CHECK: [[NONE:%.*]] = icmp eq i8 [[BITS]], 0
; CHECK: br i1 [[NONE]]
; CHECK: @llvm.masked.store{{.*}}(<8 x i32> splat (i32 1), ptr align 4 %a, <8 x i1> [[MASK]])
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %then, label %done
then:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
