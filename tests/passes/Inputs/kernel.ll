; The primitives that the thread of a __global__ kernel calls. Index 0 is threadIdx.x.
declare void @__jitrun_begin_thread()
declare i32 @__jitrun_index(i32) nounwind willreturn memory(none)
declare i32 @__jitrun_barrier(i32) convergent
declare i32 @__jitrun_ballot(i32, i32) convergent
declare i32 @__jitrun_shuffle(i32, i32, i32) convergent
