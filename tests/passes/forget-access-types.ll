; When arguments overlap, a store of a float may change an int, so the int is read again.
; RUN: jitrun-opt forget-access-types,simplify %s | FileCheck %s --implicit-check-not='!tbaa'
; RUN: jitrun-opt simplify %s | FileCheck %s --check-prefix=WITHOUT

; CHECK: ret i32 %again
; WITHOUT: ret i32 1
define i32 @f(ptr %ints, ptr %floats) {
  store i32 1, ptr %ints, !tbaa !{!1, !1, i64 0}
  store float 2.0, ptr %floats, !tbaa !{!2, !2, i64 0}
  %again = load i32, ptr %ints, !tbaa !{!1, !1, i64 0}
  ret i32 %again
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
