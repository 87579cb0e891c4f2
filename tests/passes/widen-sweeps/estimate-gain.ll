; An inner loop of arithmetic is worth widening, unless a call has too few iterations.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - | FileCheck %s

; CHECK: loop 0: 8 lanes
; CHECK-LABEL: define i64 @choose(
; CHECK: icmp sge i64 %count,
; CHECK: select i1 %{{.*}}, i64 8, i64 1
define void @sweep(i64 %lanes, ptr %a) #0 {
entry:
  %i = call i64 @__jitrun_lane()
  %p = getelementptr i32, ptr %a, i64 %i
  %start = load i32, ptr %p
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %square, %loop ]
  %square = mul i32 %x, %x
  %more = icmp slt i32 %square, 1000
  br i1 %more, label %loop, label %done
done:
  store i32 %square, ptr %p
  ret void
}
