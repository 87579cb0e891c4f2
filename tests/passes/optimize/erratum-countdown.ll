; The vectoriser would turn `sub nuw i, step` into `add nuw i, -step`, which always wraps.
; RUN: cat %s %avx2 | jitrun-opt optimize - | FileCheck %s --implicit-check-not='add nuw <'

; CHECK: vector.body:
define void @f(ptr %a, i64 %start, i64 %step, i64 %n) #0 {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %i = phi i64 [ %start, %entry ], [ %lower, %loop ]
  %p = getelementptr inbounds i64, ptr %a, i64 %k
  store i64 %i, ptr %p
  %lower = sub nuw i64 %i, %step
  %next = add nuw nsw i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}
