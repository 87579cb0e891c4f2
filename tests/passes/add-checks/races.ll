; racecheck reports each access to the runtime as (address, size, the line's number | AccessBits).
; RUN: cat %s %debug-info | jitrun-opt add-checks - --racecheck \
; RUN:   | FileCheck %s --implicit-check-not='call void'

@constant = constant i32 5

define i32 @f(ptr %p, ptr %q, i64 %i) !dbg !3 {
; Locals and constants cannot race, and are not reported.
  %local = alloca [8 x i32]
  %own = getelementptr i32, ptr %local, i64 %i
  store i32 0, ptr %own, !dbg !10
  %five = load i32, ptr @constant, !dbg !10

; CHECK: call void %{{.*}}(ptr %p, i64 4, i32 1)
; CHECK-NEXT: %x = load
  %x = load i32, ptr %p, !dbg !10

; A write of the value that is there already is marked `unchanged`.
; CHECK: [[BITS:%.*]] = select i1 %{{.*}}, i32 [[#0x20000 + 1]], i32 1
; CHECK: call void %{{.*}}(ptr %q, i64 4, i32 [[BITS]])
; CHECK-NEXT: store i32 %x
  store i32 %x, ptr %q, !dbg !10

; An atomic is a read and a write, both `strong`. It `acquires` only if its result is used.
; CHECK-COUNT-2: call void %{{.*}}(ptr %q, i64 4, i32 [[#0x8000 + 1]])
; CHECK-NEXT: atomicrmw
; CHECK-COUNT-2: call void %{{.*}}(ptr %q, i64 4, i32 [[#0x18000 + 1]])
; CHECK-NEXT: %old = atomicrmw
  atomicrmw add ptr %q, i32 1 monotonic, !dbg !10
  %old = atomicrmw add ptr %q, i32 1 monotonic, !dbg !10

; A fence says whether it reaches other blocks.
; CHECK: call void %{{.*}}(i32 1)
; CHECK-NEXT: fence seq_cst
; CHECK: call void %{{.*}}(i32 0)
; CHECK-NEXT: fence syncscope
  fence seq_cst
  fence syncscope("singlethread") seq_cst
  ret i32 %old
}

!10 = !DILocation(line: 7, scope: !3)
