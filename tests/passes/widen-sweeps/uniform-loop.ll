; A loop that all lanes leave together keeps a scalar counter, and needs no mask.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --implicit-check-not='x i1>'

; CHECK-LABEL: define {{.*}} @sweep.lanes(
; CHECK-DAG: phi i32
; CHECK-DAG: phi <8 x i32>
; CHECK: mul <8 x i32>
; CHECK: icmp slt i32 %{{.*}}, %n
define void @sweep(i64 %lanes, ptr %a, i32 %n) #0 {
entry:
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %start = load i32, ptr %p
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %start, %entry ], [ %square, %loop ]
  %square = mul i32 %x, %x
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %square, ptr %p
  ret void
}
