; The atomics that mark-unshared-atomics has marked become plain loads and stores. Others stay.
; RUN: jitrun-opt lower-unshared-atomics %s | FileCheck %s --implicit-check-not=syncscope

; CHECK: [[OLD:%.*]] = load i32, ptr %shared
; CHECK-NEXT: [[NEW:%.*]] = add i32 [[OLD]], 1
; CHECK-NEXT: store i32 [[NEW]], ptr %shared
; CHECK: icmp eq i32 %{{.*}}, 5
; CHECK: store i32 %{{.*}}, ptr %shared
; CHECK: atomicrmw add ptr %global
; CHECK: ret i32 [[OLD]]
define i32 @f(ptr %shared, ptr %global) {
  %old = atomicrmw add ptr %shared, i32 1 syncscope("singlethread") monotonic
  cmpxchg ptr %shared, i32 5, i32 6 syncscope("singlethread") monotonic monotonic
  atomicrmw add ptr %global, i32 1 monotonic
  ret i32 %old
}
