; racecheck numbers each barrier. A `return` excuses the thread from those of its function.
; RUN: cat %s %kernel %debug-info | jitrun-opt add-checks - --racecheck | FileCheck %s

; CHECK: call void %{{.*}}(i32 1, i32 1)
; CHECK-NEXT: call i32 @__jitrun_barrier
; CHECK: call void %{{.*}}(i32 2, i32 2)
; CHECK-NEXT: call i32 @__jitrun_barrier
; CHECK: call void %{{.*}}(i32 1, i32 2)
; CHECK-NEXT: ret void
define void @jitrun_thread(ptr %arguments) !dbg !3 {
  call i32 @__jitrun_barrier(i32 0), !dbg !DILocation(line: 7, scope: !3)
  call i32 @__jitrun_barrier(i32 0), !dbg !DILocation(line: 8, scope: !3)
  call void @__jitrun_returns(), !dbg !DILocation(line: 9, scope: !3)
  ret void
}

declare void @__jitrun_returns()
