; The vectoriser would test only that i % 512 does not wrap, and then read b[i % 8] as if it were
; b[i]. With 8 lanes, b[i % 8] is the same vector in every iteration, and nothing reads on from it.
; RUN: cat %s %avx2 | jitrun-opt optimize - | FileCheck %s --implicit-check-not='ptr %b, i64 32'

; CHECK: load <8 x i32>, ptr %b,
; CHECK: vector.body:
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %wide = and i64 %i, 511
  %p = getelementptr inbounds i32, ptr %b, i64 %wide
  %x = load i32, ptr %p
  %narrow = and i64 %i, 7
  %q = getelementptr inbounds i32, ptr %b, i64 %narrow
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  %out = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %sum, ptr %out
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}
