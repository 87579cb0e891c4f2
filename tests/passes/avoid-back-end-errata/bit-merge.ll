; The back end would fold the select and the merge of bits into a wrong vpternlog. A fence keeps
; them apart.
; RUN: jitrun-opt avoid-back-end-errata %s | FileCheck %s

; CHECK-LABEL: @merge(
; CHECK: [[FENCED:%.*]] = call <4 x float> @llvm.arithmetic.fence
; CHECK-NEXT: [[MERGED:%.*]] = bitcast <4 x float> [[FENCED]] to <4 x i32>
; CHECK-NEXT: select <4 x i1> %c, <4 x i32> [[MERGED]], <4 x i32> %y
define <4 x i32> @merge(<4 x i1> %c, <4 x i32> %x, <4 x i32> %y) {
  %low = and <4 x i32> %x, splat (i32 255)
  %high = and <4 x i32> %y, splat (i32 -256)
  %merged = or <4 x i32> %low, %high
  %result = select <4 x i1> %c, <4 x i32> %merged, <4 x i32> %y
  ret <4 x i32> %result
}

; CHECK-LABEL: @plain_or(
; CHECK: select <4 x i1> %c, <4 x i32> %either, <4 x i32> %y
define <4 x i32> @plain_or(<4 x i1> %c, <4 x i32> %x, <4 x i32> %y) {
  %either = or <4 x i32> %x, %y
  %result = select <4 x i1> %c, <4 x i32> %either, <4 x i32> %y
  ret <4 x i32> %result
}
