; The back end would lose the sign of a 64-bit product of two shorts. It gets a 32-bit one right.
; RUN: jitrun-opt avoid-back-end-errata %s | FileCheck %s

; CHECK-LABEL: @shorts(
; CHECK: [[PRODUCT:%.*]] = mul <8 x i32>
; CHECK-NEXT: sext <8 x i32> [[PRODUCT]] to <8 x i64>
define <8 x i64> @shorts(<8 x i16> %x) {
  %wide = sext <8 x i16> %x to <8 x i64>
  %product = mul <8 x i64> %wide, %wide
  ret <8 x i64> %product
}

; A product of unsigned shorts need not fit a signed 32 bits.
; CHECK-LABEL: @unsigned_shorts(
; CHECK: mul <8 x i64>
define <8 x i64> @unsigned_shorts(<8 x i16> %x) {
  %wide = zext <8 x i16> %x to <8 x i64>
  %product = mul <8 x i64> %wide, %wide
  ret <8 x i64> %product
}
