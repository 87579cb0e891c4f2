; What all lanes share is computed once. Of their stores to one address, the last lane's stays.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen | FileCheck %s

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK: [[X:%.*]] = load i64, ptr %a
; CHECK-NEXT: [[Y:%.*]] = mul i64 [[X]], [[X]]
; CHECK-NEXT: store i64 [[Y]], ptr %a
; CHECK-NEXT: store i64 7, ptr %b
define void @sweep(i64 %lanes, ptr %a, ptr %b) #0 {
  %i = call i64 @__jitrun_lane()
  %x = load i64, ptr %a
  %y = mul i64 %x, %x
  store i64 %y, ptr %a
  store i64 %i, ptr %b
  ret void
}
