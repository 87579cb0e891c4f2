; Each subscript of an array is tested against its own extent, unless it is plainly in range.
; RUN: cat %s %debug-info | jitrun-opt add-checks - --boundscheck | FileCheck %s

; CHECK: [[AXIS0:@text.*]] = private constant {{.*}} c"axis 0 of 'table'\00"
; CHECK: [[AXIS1:@text.*]] = private constant {{.*}} c"axis 1 of 'table'\00"
@table = global [4 x [8 x i32]] zeroinitializer

; CHECK-LABEL: define void @f(
; CHECK-NOT: br i1
; CHECK: store i32 1, ptr @table
; CHECK: icmp uge i64 %i, 4
; CHECK: call void %{{.*}}(ptr [[AXIS0]], i64 %i, i64 4, i32 1)
; CHECK: icmp uge i64 %j, 8
; CHECK: call void %{{.*}}(ptr [[AXIS1]], i64 %j, i64 8, i32 1)
; CHECK: store i32 2, ptr %p
define void @f(i64 %i, i64 %j) !dbg !3 {
  store i32 1, ptr @table, !dbg !10
  %row = getelementptr inbounds [4 x [8 x i32]], ptr @table, i64 0, i64 %i
  %p = getelementptr inbounds [8 x i32], ptr %row, i64 0, i64 %j
  store i32 2, ptr %p, !dbg !10
  ret void
}

!10 = !DILocation(line: 7, scope: !3)
