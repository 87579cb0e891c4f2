; If any lane fails, the first such lane reports it. The code after the test needs no mask.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --implicit-check-not=masked

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[FIRST:%.*]] = call {{.*}} @llvm.cttz
; CHECK: [[X:%.*]] = extractelement <8 x i32>
; CHECK: call void @fail(i32 [[X]])
; CHECK-NEXT: unreachable
; CHECK: store <8 x i32>
define void @sweep(i64 %lanes, ptr %a) #0 {
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %bad = icmp slt i32 %x, 0
  br i1 %bad, label %failure, label %done
failure:
  call void @fail(i32 %x)
  unreachable
done:
  store i32 1, ptr %p
  ret void
}

declare void @fail(i32) noreturn
