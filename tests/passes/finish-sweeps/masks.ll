; Without mask registers, a mask that outlives its block is kept as wide as the data it selects.
; RUN: cat %s %avx2 | jitrun-opt finish-sweeps - | FileCheck %s
; RUN: cat %s %avx512 | jitrun-opt finish-sweeps - | FileCheck %s --check-prefix=AVX512

; CHECK: [[MASK:%.*]] = phi <8 x i32>
; CHECK-NEXT: [[SIGNS:%.*]] = icmp slt <8 x i32> [[MASK]], zeroinitializer
; CHECK-NEXT: select <8 x i1> [[SIGNS]]
; AVX512: %mask = phi <8 x i1>
define <8 x float> @gang(<8 x float> %x, <8 x float> %y, i1 %c) "jitrun-gang" #0 {
entry:
  br i1 %c, label %compare, label %join
compare:
  %less = fcmp olt <8 x float> %x, %y
  br label %join
join:
  %mask = phi <8 x i1> [ %less, %compare ], [ zeroinitializer, %entry ]
  %result = select <8 x i1> %mask, <8 x float> %x, <8 x float> %y
  ret <8 x float> %result
}
