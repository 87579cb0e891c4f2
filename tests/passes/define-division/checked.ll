; With check_division, the user's division by zero fails, in floating point too.
; The prelude's does not.
; RUN: cat %s %debug-info | jitrun-opt define-division - --check-division | FileCheck %s
; RUN: cat %s %debug-info | jitrun-opt define-division - | FileCheck %s --check-prefix=OFF

; OFF-NOT: fcmp
; CHECK: [[MESSAGE:@[0-9]+]] = {{.*}} c"division by zero\00"
; CHECK: [[ZERO:%.*]] = fcmp oeq float %y, 0.0
; CHECK-NEXT: br i1 [[ZERO]]
; CHECK: call void %{{.*}}(ptr [[MESSAGE]], ptr @{{.*}}, i32 7)
; CHECK-NEXT: unreachable
define float @user(float %x, float %y) !dbg !3 {
  %q = fdiv float %x, %y, !dbg !DILocation(line: 7, scope: !3)
  ret float %q
}

; CHECK-LABEL: define float @prelude(
; CHECK-NEXT: fdiv
define float @prelude(float %x, float %y) !dbg !4 {
  %q = fdiv float %x, %y, !dbg !DILocation(line: 7, scope: !4)
  ret float %q
}
