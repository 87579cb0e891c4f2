; What C++ leaves undefined gets the result that a GPU gives.
; RUN: jitrun-opt follow-cuda,simplify %s | FileCheck %s

; CHECK-LABEL: @too_large(
; CHECK-NEXT: ret i32 2147483647
define i32 @too_large() {
  %n = fptosi float 1.0e10 to i32
  ret i32 %n
}

; CHECK-LABEL: @negative_to_unsigned(
; CHECK-NEXT: ret i32 0
define i32 @negative_to_unsigned() {
  %n = fptoui float -5.0 to i32
  ret i32 %n
}

; CHECK-LABEL: @float_nan(
; CHECK-NEXT: ret i32 0
define i32 @float_nan() {
  %n = fptosi float 0x7FF8000000000000 to i32
  ret i32 %n
}

; CHECK-LABEL: @double_nan(
; CHECK-NEXT: ret i32 -2147483648
define i32 @double_nan() {
  %n = fptosi double 0x7FF8000000000000 to i32
  ret i32 %n
}

; CHECK-LABEL: @in_range(
; CHECK-NEXT: ret i32 -2
define i32 @in_range() {
  %n = fptosi float -2.5 to i32
  ret i32 %n
}

; CHECK-LABEL: @shift_out(
; CHECK-NEXT: ret i32 0
define i32 @shift_out(i32 %x) {
  %n = shl i32 %x, 32
  ret i32 %n
}

; CHECK-LABEL: @shift_in_sign(
; CHECK-NEXT: ashr i32 %x, 31
define i32 @shift_in_sign(i32 %x) {
  %n = ashr i32 %x, 40
  ret i32 %n
}

; CHECK-LABEL: @printf_counts_arguments(
; CHECK: ret i32 2
define i32 @printf_counts_arguments(ptr %format) {
  %n = call i32 (ptr, ...) @printf(ptr %format, i32 10, i32 20)
  ret i32 %n
}

declare i32 @printf(ptr, ...)
