; A lane that waits at a lock could wait for ever for a lane of its own gang.
; RUN: cat %s %sweep %avx2 | jitrun-opt widen-sweeps - --always-widen \
; RUN:   | FileCheck %s --implicit-check-not=sweep.lanes

; CHECK: loop 0: 1 lanes it has a loop that may wait for a thread
define void @sweep(i64 %lanes, ptr %lock) #0 {
  br label %loop
loop:
  %held = atomicrmw xchg ptr %lock, i32 1 acquire
  %free = icmp eq i32 %held, 0
  br i1 %free, label %done, label %loop
done:
  ret void
}
