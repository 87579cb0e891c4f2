; The vectoriser may do a conditional, loop-invariant division only for the first lane. So it moves
; before the loop, where it always runs and must not trap. Other divisions stay.
; RUN: jitrun-opt avoid-vectorizer-errata %s | FileCheck %s

; CHECK-LABEL: entry:
; CHECK-DAG: icmp eq i32 %{{.*}}, 0
; CHECK-DAG: icmp eq i32 %{{.*}}, -2147483648
; CHECK: [[SAFE:%.*]] = select i1 %{{.*}}, i32 1, i32
; CHECK-NEXT: %invariant = sdiv i32 %{{.*}}, [[SAFE]]
; CHECK-LABEL: then:
; CHECK-NEXT: %varying = sdiv i32 %invariant, %i
define void @f(ptr %p, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %invariant = sdiv i32 %x, %y
  %varying = sdiv i32 %invariant, %i
  store i32 %varying, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
