; An access through a pointer is tested against the bounds of the pointer's base, which the runtime
; looks up. The prelude's own accesses are not tested.
; RUN: cat %s %debug-info | jitrun-opt add-checks - --boundscheck | FileCheck %s

; CHECK: @jitrun_checked_code = protected constant
; CHECK-LABEL: define void @user(
; CHECK: [[BOUNDS:%.*]] = call { i64, i64 } %{{.*}}(ptr %a)
; CHECK: [[BEGIN:%.*]] = extractvalue { i64, i64 } [[BOUNDS]], 0
; CHECK: [[END:%.*]] = extractvalue { i64, i64 } [[BOUNDS]], 1
; `inbounds` would let the optimiser assume what is being tested.
; CHECK: %p = getelementptr i32, ptr %a, i64 %i
; CHECK: [[ADDRESS:%.*]] = ptrtoint ptr %p to i64
; CHECK: icmp ult i64 [[ADDRESS]], [[BEGIN]]
; CHECK: icmp ugt i64 [[ADDRESS]], [[END]]
; CHECK: [[ROOM:%.*]] = sub i64 [[END]], [[ADDRESS]]
; CHECK: icmp ugt i64 4, [[ROOM]]
; CHECK: unreachable
; CHECK: store i32 0, ptr %p
define void @user(ptr %a, i64 %i) !dbg !3 {
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, !dbg !DILocation(line: 7, scope: !3)
  ret void
}

; CHECK-LABEL: define void @prelude(
; CHECK-NEXT: store i32 0, ptr %p
define void @prelude(ptr %p) !dbg !4 {
  store i32 0, ptr %p, !dbg !DILocation(line: 7, scope: !4)
  ret void
}
