; x / 0 and x % 0 are 0, and INT_MIN / -1 wraps.
; RUN: jitrun-opt define-division %s | FileCheck %s
; RUN: jitrun-opt define-division,simplify %s | FileCheck %s --check-prefix=VALUE

; CHECK-LABEL: @quotient(
; CHECK-DAG: icmp eq i32 %y, 0
; CHECK-DAG: icmp eq i32 %y, -1
; CHECK: [[SAFE:%.*]] = select i1 %{{.*}}, i32 1, i32 %y
; CHECK: sdiv i32 %x, [[SAFE]]
define i32 @quotient(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  ret i32 %q
}

; CHECK-LABEL: @by_constant(
; CHECK-NEXT: %q = sdiv i32 %x, 7
; CHECK-NEXT: ret i32 %q
define i32 @by_constant(i32 %x) {
  %q = sdiv i32 %x, 7
  ret i32 %q
}

; VALUE-LABEL: @by_zero(
; VALUE-NEXT: ret i32 0
define i32 @by_zero(i32 %x) {
  %q = call i32 @quotient(i32 %x, i32 0)
  ret i32 %q
}

; VALUE-LABEL: @remainder_by_zero(
; VALUE-NEXT: ret i32 0
define i32 @remainder_by_zero(i32 %x) {
  %r = urem i32 %x, 0
  ret i32 %r
}

; VALUE-LABEL: @overflow(
; VALUE-NEXT: ret i32 -2147483648
define i32 @overflow() {
  %q = call i32 @quotient(i32 -2147483648, i32 -1)
  ret i32 %q
}
