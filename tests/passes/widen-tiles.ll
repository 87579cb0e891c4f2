; A tile's function becomes a gang that fills two registers, and its callers learn the lanes.
; RUN: cat %s %avx2 | jitrun-opt widen-tiles - | FileCheck %s --check-prefixes=CHECK,AVX2
; RUN: cat %s %avx512 | jitrun-opt widen-tiles - | FileCheck %s --check-prefixes=CHECK,AVX512

define internal void @tile(ptr noalias %states, ptr noalias %columns, i64 %depth) #0 {
entry:
  %lane = call i64 @__jitrun_lane()
  %lanes = call i64 @__jitrun_lanes()
  br label %step
step:
  %k = phi i64 [ 0, %entry ], [ %next, %step ]
  %sum = phi double [ 0.0, %entry ], [ %more, %step ]
  %start = mul nsw i64 %k, %lanes
  %place = add nsw i64 %start, %lane
  %from = getelementptr inbounds double, ptr %columns, i64 %place
  %operand = load double, ptr %from
  %square = fmul double %operand, %operand
  %more = fadd double %sum, %square
  %next = add nsw i64 %k, 1
  %goes_on = icmp slt i64 %next, %depth
  br i1 %goes_on, label %step, label %end
end:
  %to = getelementptr inbounds double, ptr %states, i64 %lane
  store double %more, ptr %to
  ret void
}

; CHECK-LABEL: define i64 @block(
; CHECK: call void @tile.lanes(
; AVX2: ret i64 8
; AVX512: ret i64 16
define i64 @block(ptr %states, ptr %columns, i64 %depth) #0 {
  %lanes = call i64 @__jitrun_tile_lanes(ptr @tile, i64 8)
  call void @tile(ptr %states, ptr %columns, i64 %depth)
  ret i64 %lanes
}

; CHECK-LABEL: define {{.*}} @tile.lanes(
; AVX2: load <8 x double>
; AVX512: load <16 x double>

declare i64 @__jitrun_tile_lanes(ptr, i64) nounwind willreturn memory(none)
declare i64 @__jitrun_lane() nounwind willreturn memory(none)
declare i64 @__jitrun_lanes() nounwind willreturn memory(none)
