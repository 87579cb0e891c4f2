; LoopLoadElimination would pass a[i + 1] to the next iteration in a register, and miss the store
; to one of its bytes in between.
; RUN: cat %s %avx2 | jitrun-opt optimize - | FileCheck %s --implicit-check-not=store_forwarded

; CHECK: store i8 7
; CHECK-NEXT: load i32
define void @f(ptr %a, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %byte = getelementptr inbounds i8, ptr %p, i64 1
  store i8 7, ptr %byte
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  %next = add nuw nsw i64 %i, 1
  %q = getelementptr inbounds i32, ptr %a, i64 %next
  store i32 %y, ptr %q
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
