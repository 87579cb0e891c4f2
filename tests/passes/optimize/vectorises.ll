; LLVM's vectoriser uses the registers of the function's processor.
; RUN: cat %s %sse4 | jitrun-opt optimize - | FileCheck %s -DLANES=4
; RUN: cat %s %avx2 | jitrun-opt optimize - | FileCheck %s -DLANES=8

; CHECK: fmul <[[LANES]] x float>
define void @f(ptr %a, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %p
  %square = fmul float %x, %x
  store float %square, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
