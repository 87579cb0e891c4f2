; A bool in an array may hold any byte, and all but 0 are true. Clang promises 0 or 1.
; RUN: jitrun-opt define-bools %s | FileCheck %s

; The type tag goes too, or GVN could give it to a load of the same byte as another type.
; CHECK-LABEL: @from_array(
; CHECK-NEXT: %b = load i8, ptr %p, align 1{{$}}
; CHECK-NEXT: [[SET:%.*]] = icmp ne i8 %b, 0
; CHECK-NEXT: [[BOOL:%.*]] = zext i1 [[SET]] to i8
; CHECK-NEXT: ret i8 [[BOOL]]
define i8 @from_array(ptr %p) {
  %b = load i8, ptr %p, !range !0, !tbaa !{!1, !1, i64 0}
  ret i8 %b
}

; CHECK-LABEL: @from_local(
; CHECK: load i8, ptr %p, align 1, !range
; CHECK-NEXT: ret i8 %b
define i8 @from_local() {
  %p = alloca i8
  %b = load i8, ptr %p, !range !0
  ret i8 %b
}

; CHECK-LABEL: @not_a_bool(
; CHECK: ret i8 %b
define i8 @not_a_bool(ptr %p) {
  %b = load i8, ptr %p, !range !{i8 0, i8 4}
  ret i8 %b
}

!0 = !{i8 0, i8 2}
!1 = !{!"bool", !{!"root"}, i64 0}
