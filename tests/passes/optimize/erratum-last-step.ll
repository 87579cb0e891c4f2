; In the last iteration `i` does not step, but the vectoriser would return it as if it had. So this
; loop stays scalar.
; RUN: cat %s %avx2 | jitrun-opt optimize - | FileCheck %s --implicit-check-not=vector.body

; CHECK: ret i64 %next
define i64 @f(ptr %a, i64 %last) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %p
  %more = icmp slt i64 %i, %last
  %step = zext i1 %more to i64
  %next = add nuw nsw i64 %i, %step
  br i1 %more, label %loop, label %done
done:
  ret i64 %next
}
