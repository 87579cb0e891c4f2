; A loop that waits for another thread's write lets the other threads run. No other loop does.
; RUN: jitrun-opt yield-in-polling-loops %s | FileCheck %s --implicit-check-not='call void'

; CHECK-LABEL: define void @wait_for_flag(
; CHECK: call void @__jitrun_yield()
; CHECK-NEXT: br label %loop
define void @wait_for_flag(ptr %flag) {
  br label %loop
loop:
  %set = load volatile i1, ptr %flag
  br i1 %set, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: define void @take_lock(
; CHECK: call void @__jitrun_yield()
define void @take_lock(ptr %lock) {
  br label %loop
loop:
  %result = cmpxchg ptr %lock, i32 0, i32 1 monotonic monotonic
  %taken = extractvalue { i32, i1 } %result, 1
  br i1 %taken, label %done, label %loop
done:
  ret void
}

; Retrying an exchange with the value just read succeeds without another thread's help.
; CHECK-LABEL: define void @retry_exchange(
define void @retry_exchange(ptr %p) {
entry:
  br label %loop
loop:
  %assumed = phi i32 [ 0, %entry ], [ %old, %loop ]
  %result = cmpxchg ptr %p, i32 %assumed, i32 1 monotonic monotonic
  %old = extractvalue { i32, i1 } %result, 0
  %same = icmp eq i32 %old, %assumed
  br i1 %same, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: define void @work_queue(
define void @work_queue(ptr %next) {
  br label %loop
loop:
  %item = atomicrmw add ptr %next, i32 1 monotonic
  %more = icmp ult i32 %item, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
