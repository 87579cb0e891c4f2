; With boundscheck, an ndarray's index is tested, and reported at the line of the user's that led
; to it. Without, nothing is left.
; RUN: cat %s %debug-info | jitrun-opt check-indices - --boundscheck | FileCheck %s
; RUN: cat %s %debug-info | jitrun-opt check-indices - | FileCheck %s --check-prefix=OFF

; CHECK: [[FILE:@text.*]] = private constant {{.*}} c"user.cpp\00"
; CHECK: [[BAD:%.*]] = icmp uge i64 %i, %n
; CHECK-NEXT: br i1 [[BAD]]
; CHECK: [[REPORT:%.*]] = load ptr, ptr @jitrun_bad_index
; CHECK-NEXT: call void [[REPORT]](ptr %a, i32 0, i32 1, i64 %i, i64 %n, ptr [[FILE]], i32 7)
; CHECK-NEXT: unreachable
; CHECK-NOT: call void @__jitrun_check_index
define void @f(ptr %a, i64 %i, i64 %n) !dbg !3 {
  call void @subscript(ptr %a, i64 %i, i64 %n), !dbg !DILocation(line: 7, scope: !3)
  ret void
}

; OFF: define internal void @subscript(
; OFF-NEXT: ret void
define internal void @subscript(ptr %a, i64 %i, i64 %n) !dbg !4 {
  call void @__jitrun_check_index(ptr %a, i32 0, i32 1, i64 %i, i64 %n), !dbg !10
  ret void
}

declare void @__jitrun_check_index(ptr, i32, i32, i64, i64)
!10 = !DILocation(line: 99, scope: !4)
