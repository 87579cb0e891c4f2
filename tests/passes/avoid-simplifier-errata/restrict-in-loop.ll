; LLVM would apply an inlined helper's __restrict from one iteration's call to the next. So a helper
; that may end up in a loop loses it.
; RUN: jitrun-opt avoid-simplifier-errata %s | FileCheck %s

; CHECK: define void @in_loop(ptr %p)
define void @in_loop(ptr noalias %p) {
  ret void
}

; CHECK: define void @never_inlined(ptr noalias %p)
define void @never_inlined(ptr noalias %p) noinline {
  ret void
}

; CHECK: define void @called_once(ptr noalias %p)
define void @called_once(ptr noalias %p) {
  ret void
}

define void @f(ptr %p, i1 %again) {
  br label %loop
loop:
  call void @in_loop(ptr %p)
  call void @never_inlined(ptr %p)
  br i1 %again, label %loop, label %done
done:
  call void @called_once(ptr %p)
  ret void
}
