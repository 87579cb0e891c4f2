; An atomic through __jitrun_unshared is marked as private to the host thread, and the call goes.
; RUN: jitrun-opt mark-unshared-atomics %s | FileCheck %s --implicit-check-not="call ptr"

; CHECK: %bin = getelementptr i32, ptr %copy, i64 %key
; CHECK: atomicrmw add ptr %bin, i32 1 syncscope("singlethread") monotonic
; CHECK: atomicrmw add ptr %either, i32 2 monotonic
define void @sweep(ptr %copy, ptr %shared, i64 %key, i1 %which) {
  %mine = call ptr @__jitrun_unshared(ptr %copy)
  %bin = getelementptr i32, ptr %mine, i64 %key
  atomicrmw add ptr %bin, i32 1 monotonic
  %either = select i1 %which, ptr %bin, ptr %shared
  atomicrmw add ptr %either, i32 2 monotonic
  ret void
}

declare ptr @__jitrun_unshared(ptr) nounwind willreturn memory(none)
