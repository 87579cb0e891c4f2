; Makes the test's @sweep the body of parallel loop 0. Its rows have 8 iterations, which limits
; the gang to 8 lanes on every instruction set.
define i64 @choose(i64 %count) {
  %lanes = call i64 @__jitrun_choose_lanes(i32 0, ptr @sweep, i64 %count, i64 8, i1 false)
  ret i64 %lanes
}

declare i64 @__jitrun_choose_lanes(i32, ptr, i64, i64, i1) nounwind willreturn memory(none)
declare i64 @__jitrun_lane() nounwind willreturn memory(none)
declare i64 @__jitrun_lanes() nounwind willreturn memory(none)
declare i1 @__jitrun_lane_below(i64) nounwind willreturn memory(none)
