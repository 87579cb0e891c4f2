; A scalar sum that each iteration waits for is not fused with its product. Other sums still are.
; RUN: jitrun-opt unfuse-running-sums %s | FileCheck %s

; CHECK: %product = fmul contract float
; CHECK: %next = fadd float %sum, %product
; CHECK: %independent = fadd contract float
; CHECK: %next_vector = fadd contract <4 x float>
define float @f(float %x, <4 x float> %xs, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi float [ 0.0, %entry ], [ %next, %loop ]
  %vector = phi <4 x float> [ zeroinitializer, %entry ], [ %next_vector, %loop ]
  %product = fmul contract float %x, %x
  %next = fadd contract float %sum, %product
  %independent = fadd contract float %x, %product
  %next_vector = fadd contract <4 x float> %vector, %xs
  br i1 %again, label %loop, label %done
done:
  ret float %next
}
